"""Times sweeps from launch to exit, each in a new folder and with one thread a rank."""

import argparse
import csv
import json
import re
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HEARSAY = Path(__file__).resolve().parents[1] / "launch" / "hearsay"
GRID = Path(__file__).with_suffix(".yaml")


@dataclass
class Timing:
    seconds: float
    processor_seconds: float
    # Summed over all groups, from the moment that a trial is claimed to the one that it is put away.
    trial_seconds: float
    leaderboard: list[dict[str, str]]

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.processor_seconds:.1f} s of processor time)"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def sweep(grid: Path, *settings: str, ranks: int = 1) -> Timing:
    with tempfile.TemporaryDirectory() as out:
        words = [str(HEARSAY), *(["-n", str(ranks)] if ranks > 1 else []), "sweep", str(grid), f"out={out}"]
        start, used = time.monotonic(), processor_seconds()
        subprocess.run([*words, "threads=1", "device=cpu", *settings], check=True, stdout=subprocess.DEVNULL)
        seconds, used = time.monotonic() - start, processor_seconds() - used
        logs = "".join(log.read_text() for log in Path(out).glob("logs/*.log"))
        within = sum(map(float, re.findall(r"^trial \w+ \w+ after ([\d.]+) s", logs, re.MULTILINE)))
        with open(Path(out) / "leaderboard.csv", newline="") as file:
            return Timing(seconds, used, within, list(csv.DictReader(file)))


def ranks(options: argparse.Namespace) -> None:
    timings = []
    for count in options.ranks:
        timings.append(sweep(GRID, f"corpus={options.corpus}", f"train.epochs={options.epochs}", ranks=count))
        busy = timings[-1].trial_seconds / (count * timings[-1].seconds)
        speed = timings[0].seconds / timings[-1].seconds
        print(f"ranks {count}: {timings[-1]}, {busy:.1%} of it in trials; {speed:.2f} times the first")


def halving(options: argparse.Namespace) -> None:
    settings = [f"corpus={options.corpus}", f"train.epochs={options.epochs}"]
    full, halved = sweep(GRID, *settings), sweep(GRID, *settings, "sweep.halving=3")
    chosen = next(row for row in full.leaderboard if row["trials"] == halved.leaderboard[0]["trials"])
    for name, timing, row in [("full", full, full.leaderboard[0]), ("halving", halved, chosen)]:
        print(f"{name}: {timing}; its winner has rank {row['rank']}, validation macro-F1 {row['validation_macro_f1']}")
    print(f"halving takes {halved.seconds / full.seconds:.2f} of the time")
    print(f"and {halved.processor_seconds / full.processor_seconds:.2f} of the processor time")


def tiny(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, grid = Path(scratch) / "tiny.h5", Path(scratch) / "tiny.yaml"
        subprocess.run([HEARSAY, "synth", "demo", "--scale", "0.05", "-o", corpus], check=True, capture_output=True)
        narrow = {"kind": "glan", "filters": 2, "word_dimensions": 4, "node_dimensions": 4, "hidden": 0}
        settings = {"base": "demo", "model": narrow, "split.kind": "random", "train": {"epochs": 1, "batch": 64}}
        for count in options.trials:
            axes = {"train.lr": [(1 + step) / 1e5 for step in range(count // 10)], "seed": list(range(10))}
            grid.write_text(json.dumps(settings | {"grid": axes}))
            timing = sweep(grid, f"corpus={corpus}")
            whole, outside = timing.seconds / count, (timing.seconds - timing.trial_seconds) / count
            print(f"{count} trials: {timing}; {1e3 * whole:.1f} ms a trial, of which {1e3 * outside:.2f} ms outside it")


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/sweep", description=__doc__)
    commands = parser.add_subparsers(required=True)
    of_ranks = commands.add_parser("ranks", help="48 trials on each number of ranks")
    of_ranks.add_argument("--ranks", type=int, nargs="+", default=[1, 2])
    of_halving = commands.add_parser("halving", help="48 trials in full, and with halving")
    for command, measure, epochs in [(of_ranks, ranks, 15), (of_halving, halving, 30)]:
        command.add_argument("corpus", type=Path)
        command.add_argument("--epochs", type=int, default=epochs)
        command.set_defaults(measure=measure)
    of_tiny = commands.add_parser("tiny", help="many trials of one step, on 30 generated stories")
    of_tiny.add_argument("--trials", type=int, nargs="+", default=[1000, 10_000])
    of_tiny.set_defaults(measure=tiny)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
