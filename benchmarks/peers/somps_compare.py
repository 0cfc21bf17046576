"""Times SOMPS-Net beside its peers on one core, or scores it on PHEME, and prints a Markdown table."""

import argparse
import json
import os
import statistics
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from peers import somps_features
from peers.clock import timed
from peers.compare import call, print_header, print_row
from peers.dumps import Dump
from peers.somps_net import Records, Trainer


def train(out: Path, preset: str, *settings: str) -> dict[str, Any]:
    call("hearsay", "train", preset, "threads=1", "device=cpu", f"out={out}", *settings)
    return json.loads((out / "metrics.json").read_text())


def print_times(work: str, ours: float, theirs: float) -> None:
    print_row(work, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}")


def speed(scratch: Path, scale: float, overrides: list[str]) -> None:
    corpus = scratch / "health.h5"
    call("hearsay", "synth", "health", "--scale", scale, "-o", corpus)
    vectors = somps_features.write_vectors(corpus, scratch / "vectors.txt")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print_header("Work", "Hearsay (s)", "Peer (s)", "Times faster")
    for number, (preset, file) in enumerate(product(["somps", "somps-paper"], [vectors, ""])):
        settings = [f"corpus={corpus}", f"text.vectors={file}", "split.kind=given", "train.epochs=3", *overrides]
        timing = train(scratch / str(number), preset, *settings)["timing"]
        call("hearsay-dump", "step", preset, "threads=1", "device=cpu", f"out={scratch / 'dump.h5'}", *settings)
        dump = Dump(scratch / "dump.h5")
        if number == 0:
            start = time.perf_counter()
            features = somps_features.compute(corpus, vectors, dump.settings)
            print_times("Features", timing["prepare_seconds"], time.perf_counter() - start)
            if not (difference := Records(dump).difference(features)) < 1e-4:
                raise SystemExit(f"the peer's features differ from Hearsay's by {difference}")
        work = f"An epoch of `{preset}`, {'frozen' if file else 'trainable'} vectors"
        print_times(work, min(timing["epoch_seconds"]), fastest_epoch(dump))


def fastest_epoch(dump: Dump) -> float:
    trainer, random = Trainer(dump), np.random.default_rng(0)
    epochs = range(dump.integer("train.epochs"))
    return min(timed(lambda: trainer.epoch(random.permutation(dump.training_stories()))) for _ in epochs)


def accuracy(out: Path, presets: list[str], overrides: list[str]) -> None:
    splits = {"random": ["split.kind=random", "split.folds=5"], "event": ["split.kind=event", "split.folds=events"]}
    print_header("Preset", "Folds", "Macro-F1", "Accuracy", "AUC")
    for preset in presets:
        for name, split in splits.items():
            runs = [
                train(out / f"{preset}-{name}-{seed}", preset, *split, f"seed={seed}", f"split.seed={seed}", *overrides)
                for seed in range(3)
            ]
            columns = [[run["test"][score] for run in runs] for score in ("macro_f1", "accuracy", "auc")]
            print_row(preset, name, *(f"{statistics.mean(c):.3f} ± {statistics.stdev(c):.3f}" for c in columns))


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/somps", description=__doc__)
    parser.add_argument("table", choices=["speed", "accuracy"])
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="accuracy needs corpus= and text.vectors=")
    parser.add_argument("--scale", type=float, default=1, help="of `synth health`, for speed")
    parser.add_argument("--preset", action="append", help="for accuracy; by default the three variants")
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/somps-accuracy"), help="finished runs are reused")
    arguments = parser.parse_intermixed_args()
    if arguments.table == "accuracy":
        accuracy(arguments.out, arguments.preset or ["somps", "somps-sig", "somps-pns"], arguments.overrides)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch), arguments.scale, arguments.overrides)


if __name__ == "__main__":
    main()
