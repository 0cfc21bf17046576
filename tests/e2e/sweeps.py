"""Makes sweeps of tiny trials, and reads them."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from runs import REPEATABLE, read_csv
from support import command, hearsay

TINY = {"base": "demo", "split.kind": "given", "train.epochs": 2, "train.lr": 0.005}
TINY |= {"embed.epochs": 2, "embed.walks_per_node": 1}


class Sweep:
    def __init__(self, folder, corpus, grid, /, **settings):
        """`settings` are the grid file's other keys; those of the sweep itself go in `sweep`."""
        self.folder, self.file = Path(folder) / "sweep", Path(folder) / "grid.yaml"
        self.file.parent.mkdir(exist_ok=True)
        self.file.write_text(json.dumps(TINY | {"corpus": str(corpus)} | settings | {"grid": grid}))

    def words(self, *more):
        return ["sweep", self.file, f"out={self.folder}", *REPEATABLE, *more]

    def run(self, *more, **options):
        self.done = hearsay(*self.words(*more), **options)
        return self

    def start(self, *more, ranks=None):
        words = command(*self.words(*more), ranks=ranks)
        return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def rows(self):
        return read_csv(self.folder / "leaderboard.csv")

    def trials(self, row):
        return [self.folder / name for name in row["trials"].split()]

    def finished(self):
        return {file.parent.name for file in self.folder.glob("trials/*/metrics.json")}

    def predictions(self):
        return {name: (self.folder / "trials" / name / "predictions.csv").read_text() for name in self.finished()}

    def logged(self, pattern):
        """How often the groups' logs have each match."""
        text = "".join(file.read_text() for file in self.folder.glob("logs/*.log"))
        return Counter(re.findall(pattern, text, re.MULTILINE))

    def begun(self):
        return self.logged(r"^trial (\w+) begins")

    def made(self):
        """How often each stage was computed."""
        return self.logged(r"^making (\w+)")
