"""Trains GLAN and both MGLANs with several seeds, and prints each one's mean and standard deviation on the test set."""

import argparse
import json
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

VARIANTS = {
    "glan": ["glan-paper"],
    "mglan-uniform": ["mglan-paper", "embed.weighted=false"],
    "mglan": ["mglan-paper"],
}


def train(corpus: Path, out: Path, *settings: str) -> dict[str, Any]:
    """The metrics of a run on one thread."""
    program = Path(os.environ["HEARSAY_BUILD"]) / "hearsay"
    words = [str(program), "train", *settings, f"corpus={corpus}", f"out={out}", "threads=1"]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return json.loads((out / "metrics.json").read_text())


def mean_and_spread(values: list[float]) -> str:
    return f"{statistics.mean(values):.3f} ± {statistics.stdev(values):.3f}"


def test_scores(options: argparse.Namespace, corpus: Path, variant: str, seed: int) -> dict[str, float]:
    out = options.out / f"{corpus.stem}-{variant}-{seed}"
    return train(corpus, out, *VARIANTS[variant], f"seed={seed}", *options.set)["test"]


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/accuracy", description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/accuracy"), help="finished runs there are reused")
    parser.add_argument("--variant", choices=VARIANTS, action="append", help="by default all")
    parser.add_argument("--seeds", type=int, default=5, choices=range(2, 101), metavar="N")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count(), help="runs at a time")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = {
            (corpus, variant): [pool.submit(test_scores, options, corpus, variant, s) for s in range(options.seeds)]
            for corpus in options.corpora
            for variant in options.variant or VARIANTS
        }
        print("| Corpus | Model | Accuracy | Macro-F1 |\n|---|---|---|---|")
        for (corpus, variant), seeds in runs.items():
            columns = [[run.result()[score] for run in seeds] for score in ("accuracy", "macro_f1")]
            cells = map(mean_and_spread, columns)
            print(f"| {corpus.stem} | {variant} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
