"""Makes runs and dumps, and reads them."""

import csv
import json
import subprocess
from pathlib import Path

import h5py
import numpy as np
from peers.dumps import Dump
from support import ROOT, hearsay

REPEATABLE = ("threads=1", "device=cpu")
HOLD_OUT, DEFAULT_SPLIT = "split.test=0.15", "split.folds=auto"
SPLITTING = ("split.fold", "split.test", "split.file", "split.at")
BRIEF = ("split.kind=given", "train.epochs=2", "train.lr=0.005", "embed.epochs=1")


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Run:
    def __init__(self, folder, done=None):
        self.folder, self.done = Path(folder), done
        self.metrics = json.loads((self.folder / "metrics.json").read_text())

    def rows(self, split=None):
        return [row for row in read_csv(self.folder / "predictions.csv") if split in (None, row["split"])]

    def parts(self):
        return {row["id"]: row["split"] for row in read_csv(self.folder / "split.csv")}

    def classes(self):
        return [column.removeprefix("p_") for column in self.rows()[0] if column.startswith("p_")]

    def probabilities(self, split=None, classes=None):
        columns = [f"p_{name}" for name in classes or self.classes()]
        return np.array([[float(row[column]) for column in columns] for row in self.rows(split)])

    def vectors(self, kind="story"):
        with h5py.File(self.folder / "embeddings.h5") as file:
            return dict(zip(file[f"{kind}/id"].asstr()[()], file[f"{kind}/vector"][()], strict=True))


def settings(corpus, out, *overrides, config="demo"):
    """A preset that is given no split gets one hold-out, since most tests have no use for five folds."""
    has_split = any(str(word).startswith(SPLITTING) for word in overrides) or Path(config).suffix == ".yaml"
    words = [*([] if has_split else [HOLD_OUT]), *([f"corpus={corpus}"] if corpus else []), f"out={out}"]
    return [config, *REPEATABLE, *words, *overrides]


def train(corpus, out, *overrides, config="demo", ranks=None):
    return Run(out, hearsay("train", *settings(corpus, out, *overrides, config=config), ranks=ranks))


def embed(corpus, out, *overrides, config="demo", ranks=None):
    return Run(out, hearsay("embed", *settings(corpus, out, *overrides, config=config), ranks=ranks))


def shell(script, *args):
    """Runs bash with the functions and folders of the launch scripts."""
    words = ["bash", "-c", f'source "$1"; shift; {script}', "bash", ROOT / "launch" / "common.sh", *args]
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=600)


def dump(what, corpus, out, *overrides, config="demo", ranks=1):
    script = f'launch {f"-n {ranks}" if ranks > 1 else ""} "$build/hearsay-dump" "$@"'
    done = shell(script, what, *settings(corpus, out, *overrides, config=config))
    assert done.returncode == 0, done.stderr
    return Dump(out)


def relative_error(actual, expected):
    """The largest difference, as a share of the largest value."""
    assert actual.shape == expected.shape
    return float(np.abs(actual - expected).max() / max(np.abs(expected).max(), 1e-5))
