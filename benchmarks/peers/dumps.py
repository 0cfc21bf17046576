"""Reads what hearsay-dump writes."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np

TRAIN = 1


class Dump:
    """Every array of the file by its path, and the settings that made it."""

    def __init__(self, path: Path) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        with h5py.File(path) as file:
            file.visititems(self._keep)
            self.attributes = dict(file.attrs)
        self.settings = dict(line.decode().split("=", 1) for line in self.arrays.pop("settings"))

    def _keep(self, name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset):
            self.arrays[name] = item[()]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def integer(self, key: str) -> int:
        return int(self.settings[key])

    def real(self, key: str) -> float:
        return float(self.settings[key])

    def group(self, name: str) -> dict[str, np.ndarray]:
        prefix = name + "/"
        return {key.removeprefix(prefix): value for key, value in self.arrays.items() if key.startswith(prefix)}

    def training_stories(self) -> np.ndarray:
        return np.flatnonzero(self["parts"] == TRAIN)


@dataclass
class Story:
    node: int
    spreaders: np.ndarray
    weights: np.ndarray
    source: np.ndarray
    replies: list[np.ndarray]


def read_stories(dump: Dump) -> list[Story]:
    """The layout is that of make_record in src/models/mglan/news_graph.h."""

    def records(name: str) -> list[np.ndarray]:
        return [dump[f"records/{name}s"][begin:end] for begin, end in pairwise(dump[f"records/{name}_offsets"])]

    stories = []
    for integers, reals in zip(records("integer"), records("real"), strict=True):
        nodes, rest = integers[: len(reals)], integers[len(reals) :]
        texts = []
        while len(rest):
            texts.append(rest[1 : 1 + rest[0]])
            rest = rest[1 + rest[0] :]
        stories.append(Story(int(nodes[0]), nodes[1:], reals[1:], texts[0], texts[1:]))
    return stories
