"""Copies of a corpus with something taken out."""

import csv
import shutil
from collections import Counter
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np

NO_TIME = np.iinfo(np.int64).min


def read_texts(file: h5py.File, column: str) -> list[str]:
    letters = file[f"{column}/bytes"][()].tobytes()
    return [letters[begin:end].decode() for begin, end in pairwise(file[f"{column}/offsets"][()])]


def write_texts(file: h5py.File, column: str, texts: list[str]) -> None:
    encoded = [text.encode() for text in texts]
    del file[column]
    file[f"{column}/bytes"] = np.frombuffer(b"".join(encoded), np.uint8)
    file[f"{column}/offsets"] = np.cumsum([0, *map(len, encoded)], dtype=np.int64)


def write_text_table(corpus: Path, table: Path, parts: dict[str, str]) -> Path:
    """The stories' ids, texts, labels and events, with these parts as their split."""
    with h5py.File(corpus) as file, open(table, "w", newline="", encoding="utf-8") as out:
        columns = [read_texts(file, f"stories/{name}") for name in ("id", "text", "label", "event")]
        rows = ([*row, parts[row[0]]] for row in zip(*columns, strict=True))
        csv.writer(out).writerows([["id", "text", "label", "event", "split"], *rows])
    return table


def copy_of(corpus: Path, target: Path, *, events: bool = True, times: bool = True, largest: int | None = None) -> Path:
    """With `largest`, only the stories of so many events keep their labels."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(corpus, target)
    with h5py.File(target, "r+") as file:
        names = read_texts(file, "stories/event")
        if largest:
            kept = {name for name, _ in Counter(names).most_common(largest)}
            labels = zip(read_texts(file, "stories/label"), names, strict=True)
            write_texts(file, "stories/label", [label if name in kept else "" for label, name in labels])
        if not events:
            write_texts(file, "stories/event", [""] * len(names))
        for column in () if times else ("stories/time", "posts/time"):
            file[column][...] = NO_TIME
    return target
