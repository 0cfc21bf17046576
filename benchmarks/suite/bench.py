"""Runs commands in a scratch folder, and prints a row for each."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from usage import HEARSAY, Usage, measure

HEADER = "| Input | Command | Seconds | Peak MB | Beside |\n|---|---|---|---|---|"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@dataclass
class Bench:
    name: str
    folder: Path
    # What the same commands took on a tenth of the input.
    tenth: dict[str, Usage] = field(default_factory=dict)
    taken: dict[str, Usage] = field(default_factory=dict)

    def write(self, writer: Callable[[Path, int], None], size: int) -> None:
        """Makes the folder `data`, in another process so that this one stays small."""
        with ProcessPoolExecutor(1) as pool:
            pool.submit(writer, self.folder / "data", size).result()

    def link(self, name: str) -> None:
        """Makes `data` stand for a real data set."""
        source = Path(os.environ["HEARSAY_DATA"], name).resolve()
        if not source.exists():
            raise FileNotFoundError(f"{source} is missing; set HEARSAY_DATA to the folder that holds {name}")
        (self.folder / ("data" + "".join(source.suffixes))).symlink_to(source)

    def run(self, shown: str, rest: str = "", peer: "Peer | None" = None) -> None:
        """`rest` has the arguments that the table leaves out."""
        words = shlex.split(f"{shown} {rest}")
        if words[0] in ("embed", "train", "sweep"):
            words.append("corpus=c.h5")
        ours = self.taken[shown] = measure([HEARSAY, *words], self.folder)
        beside = ""
        if peer:
            theirs = peer.measure(self.folder, words)
            beside = f"{peer.name}: {theirs.seconds:.1f} s, {theirs.megabytes:,} MB"
            beside += f" ({theirs.seconds / ours.seconds:.1f} times as long)"
        elif tenth := self.tenth.get(shown):
            beside = (
                f"{ours.seconds / tenth.seconds:.1f} times the time, {ours.megabytes / tenth.megabytes:.1f} the memory"
            )
        print(f"| {self.name} | `{shown}` | {ours.seconds:.1f} | {ours.megabytes:,} | {beside} |", flush=True)


@dataclass
class Peer:
    name: str
    # Python's arguments.
    command: str
    # What `hearsay-dump` gives the peer. Such a peer reports the time of its training alone.
    dump: str = ""

    def measure(self, folder: Path, ours: list[str]) -> Usage:
        if self.dump:
            measure([Path(os.environ["HEARSAY_BUILD"], "hearsay-dump"), self.dump, *ours[1:], "out=dump.h5"], folder)
        usage = measure([sys.executable, *shlex.split(self.command)], folder, ONE_THREAD)
        if self.dump:
            reported = json.loads(usage.output)
            usage.seconds = reported.get("seconds") or sum(reported["epoch_seconds"])
        return usage
