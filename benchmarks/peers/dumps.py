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

    def records(self, name: str) -> list[np.ndarray]:
        """That tensor of every story's record, flattened."""
        values = self[f"records/{name}/values"]
        return [values[begin:end] for begin, end in pairwise(self[f"records/{name}/offsets"])]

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
    """The names are those of src/models/mglan/featuriser.h."""
    columns = (dump.records(name) for name in ("nodes", "weights", "source", "replies", "reply_lengths"))
    return [
        Story(int(nodes[0]), nodes[1:], weights[1:], source, np.split(replies, np.cumsum(lengths))[:-1])
        for nodes, weights, source, replies, lengths in zip(*columns, strict=True)
    ]
