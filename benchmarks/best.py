"""Prints the table of results of the preset `best` beside the linear baseline, or its table of ablations."""

import argparse
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from accuracy import mean_and_spread, train

SPLITS = {
    "given": ["split.kind=given"],
    "5 random folds": ["split.kind=random", "split.folds=5"],
    "5 folds by event": ["split.kind=event", "split.folds=5"],
    "one event out": ["split.folds=events"],
    "by time in each class": ["split.kind=time_by_class"],
}


class Trial(NamedTuple):
    corpus: str
    split: str
    score: str = "accuracy"


RESULTS = [
    *(Trial(corpus, "given") for corpus in ("Twitter15", "Twitter16", "Weibo")),
    *(Trial(corpus, "5 random folds") for corpus in ("Twitter15", "Twitter16")),
    Trial("Weibo", "by time in each class"),
    Trial("PHEME", "5 random folds", "macro_f1"),
    Trial("PHEME", "one event out", "macro_f1"),
]
ABLATED = [Trial("Twitter16", "5 random folds"), Trial("Twitter16", "5 folds by event"), RESULTS[-1]]
MEMBERS = ["joint", "source", "form", "replies", "spreaders", "origin", "measures", "nearest", "credibility"]


def without(*names: str) -> list[str]:
    return ["model.members=" + ",".join(member for member in MEMBERS if member not in names)]


ABLATIONS = {
    "all": [],
    "no stacker for new events": ["model.new_events=false"],
    "no `joint`": without("joint"),
    "no `source`, `form` or `origin`": without("source", "form", "origin"),
    "no `replies`": without("replies"),
    "no `spreaders` or `credibility`": without("spreaders", "credibility"),
    "no `measures`": without("measures"),
    "no `nearest`": without("nearest"),
    "`joint` alone": ["model.members=joint"],
}


def run(options: argparse.Namespace, trial: Trial, variant: str, seed: int) -> dict[str, Any]:
    out = options.out / "-".join(f"{trial.corpus} {trial.split} {variant} {seed}".replace("`", "").split())
    settings = ["best", *SPLITS[trial.split], *ABLATIONS[variant], f"seed={seed}", f"split.seed={seed}"]
    metrics = train(getattr(options, trial.corpus.lower()), out, *settings)
    for model in list(out.glob("**/model")):
        shutil.rmtree(model)
    return metrics


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/best", description=__doc__)
    parser.add_argument("table", choices=["results", "ablations"])
    for name in dict.fromkeys(trial.corpus for trial in RESULTS):
        parser.add_argument(f"--{name.lower()}", type=Path, metavar="FILE.h5")
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/best-tables"), help="finished runs are reused")
    parser.add_argument("--seeds", type=int, default=5, choices=range(2, 101), metavar="N")
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count(), help="runs at a time")
    options = parser.parse_args()
    wanted = RESULTS if options.table == "results" else ABLATED
    trials = [trial for trial in wanted if getattr(options, trial.corpus.lower())]
    if not trials:
        parser.error("name a corpus that this table uses")

    with ThreadPoolExecutor(options.jobs) as pool:

        def runs(trial: Trial, variant: str) -> list[dict[str, Any]]:
            return list(pool.map(lambda seed: run(options, trial, variant, seed), range(options.seeds)))

        if options.table == "results":
            print_row("Corpus", "Split", "Score", "Linear", "`best`")
            print("|---" * 5 + "|")
            for trial in trials:
                seeds = runs(trial, "all")
                linear = [metrics["baselines"]["linear"]["test"][trial.score] for metrics in seeds]
                best = [metrics["test"][trial.score] for metrics in seeds]
                score = trial.score.replace("_f", "-F")
                print_row(trial.corpus, trial.split, score, mean_and_spread(linear), mean_and_spread(best))
        else:
            print_row("Members", *(f"{trial.corpus}, {trial.split}" for trial in trials))
            print("|---" * (len(trials) + 1) + "|")
            for variant in ABLATIONS:
                columns = ([metrics["test"][trial.score] for metrics in runs(trial, variant)] for trial in trials)
                print_row(variant, *map(mean_and_spread, columns))


if __name__ == "__main__":
    main()
