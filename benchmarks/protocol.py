"""Prints a model's default score on corpora with their events, without the events' names, and without times too."""

import argparse
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from accuracy import mean_and_spread, train
from variants import copy_of

VARIANTS = {"True events": (True, True), "Text and time": (False, True), "Text alone": (False, False)}
# Each with the number of its largest events that keep their labels.
CORPORA = {"Twitter15": None, "Twitter16": None, "PHEME": 5}


def accuracy(model: str, corpus: Path, seed: int) -> float:
    out = corpus.with_name(f"{corpus.stem}-{model}-{seed}")
    metrics = train(corpus, out, model, f"split.seed={seed}")
    for saved in list(out.glob("**/model")):
        shutil.rmtree(saved)
    return metrics["test"]["accuracy"]


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/protocol", description=__doc__)
    for name in CORPORA:
        parser.add_argument(f"--{name.lower()}", type=Path, metavar="FILE.h5", help="imported with its events")
    parser.add_argument("--model", default="best", help="a preset")
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/protocol"), help="finished runs are reused")
    parser.add_argument("--seeds", type=int, default=5, choices=range(2, 101), metavar="N")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count(), help="runs at a time")
    options = parser.parse_args()

    print(f"| Corpus | {' | '.join(VARIANTS)} |\n" + "|---" * (len(VARIANTS) + 1) + "|")
    with ThreadPoolExecutor(options.jobs) as pool:
        columns = {}
        for name, largest in CORPORA.items():
            if not (original := getattr(options, name.lower())):
                continue
            for variant, (events, times) in VARIANTS.items():
                corpus = options.out / f"{name}-{variant}.h5".replace(" ", "-")
                if not corpus.exists():
                    copy_of(original, corpus, events=events, times=times, largest=largest)
                columns[variant] = pool.map(partial(accuracy, options.model, corpus), range(options.seeds))
            print(f"| {name} | {' | '.join(mean_and_spread(list(runs)) for runs in columns.values())} |", flush=True)


if __name__ == "__main__":
    main()
