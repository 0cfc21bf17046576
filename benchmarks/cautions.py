"""Prints how `best` scores stories that are only text, or how models answer stories in another language."""

import argparse
import csv
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from accuracy import mean_and_spread, train
from variants import write_text_table

SPLITS = {"Twitter15": "split.kind=given", "Weibo": "split.kind=given", "PHEME": "split.kind=random"}
# The cautions do not depend on how long a network trains, so these are short.
NETWORK = ["train.epochs=2", "model.word_dimensions=32", "model.filters=16", "model.max_spreaders=32"]
SMALL_GRAPH = [*NETWORK, "graph.min_user_degree=3"]
MODELS = {
    "linear": [],
    "best": [],
    "glan": [*SMALL_GRAPH, "model.node_dimensions=32"],
    "mglan": [*SMALL_GRAPH, "embed.dimensions=32", "embed.epochs=1", "embed.max_walks=20000"],
    "somps": ["train.epochs=2", "train.min_epochs=1", "model.word_dimensions=32"],
}

Row = dict[str, str]


def read_csv(path: Path) -> list[Row]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def hearsay(*words: object) -> None:
    subprocess.run([f"{os.environ['HEARSAY_BUILD']}/hearsay", *map(str, words)], check=True, capture_output=True)


def predict(run: Path, stories: Path) -> dict[str, Row]:
    hearsay("predict", run, stories, "threads=1", "-o", run / "answers.csv")
    return {row["id"]: row for row in read_csv(run / "answers.csv")}


def confidence(row: Row) -> float:
    return max(float(value) for key, value in row.items() if key.startswith("p_"))


def rows_tested(run: Path) -> list[Row]:
    return [row for row in read_csv(run / "predictions.csv") if row["split"] == "test"]


def thin_figures(corpus: Path, split: str, folder: Path, seed: int) -> list[float]:
    seeds = f"seed={seed}", f"split.seed={seed}"
    run = folder / f"threads-{seed}"
    whole = train(corpus, run, "best", split, *seeds)["test"]["accuracy"]
    before = train(corpus, folder / f"plain-{seed}", "best", split, *seeds, "model.thin_stories=false")
    table = write_text_table(
        corpus, run / "texts.csv", {row["id"]: row["split"] for row in read_csv(run / "split.csv")}
    )
    hearsay("import", "tables", table, "-o", run / "texts.h5")
    of_text = train(run / "texts.h5", folder / f"texts-{seed}", "best", "split.kind=given", *seeds)
    answers = predict(run, table)
    right = np.array([answers[row["id"]]["predicted"] == row["label"] for row in rows_tested(run)])
    sure = np.array([confidence(answers[row["id"]]) for row in rows_tested(run)])
    gaps = np.bincount(np.ceil(10 * sure).astype(int), sure - right)
    error = np.abs(gaps).sum() / len(right)
    return [whole, before["test"]["accuracy"], right.mean(), of_text["test"]["accuracy"], error]


def unfamiliar_figures(own: Path, foreign: Path, folder: Path, model: str) -> list[float]:
    run = folder / model
    train(own, run, model, "split.test=0.15", *MODELS[model])
    at_home, abroad = predict(run, own), predict(run, foreign).values()
    return [
        float(np.mean(["unfamiliar" in row["caution"] for row in abroad])),
        float(np.mean([confidence(row) > 0.9 for row in abroad])),
        float(np.mean(["unfamiliar" in at_home[row["id"]]["caution"] for row in rows_tested(run)])),
    ]


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/cautions", description=__doc__)
    parser.add_argument("table", choices=["thin", "unfamiliar"])
    for name in SPLITS:
        parser.add_argument(f"--{name.lower()}", type=Path, metavar="FILE.h5")
    parser.add_argument("--model", choices=MODELS, action="append", help="for unfamiliar; by default all")
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/cautions"), help="finished runs are reused")
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 101), metavar="N")
    options = parser.parse_args()
    corpora = {name: path for name in SPLITS if (path := getattr(options, name.lower()))}
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        if options.table == "thin":
            print("| Corpus | Threads | Without views | Text alone | Model of text | Calibration error |")
            print("|---" * 6 + "|")
            for name, corpus in corpora.items():
                seeds = pool.map(partial(thin_figures, corpus, SPLITS[name], options.out / name), range(options.seeds))
                cells = [mean_and_spread(list(column)) for column in zip(*seeds, strict=True)]
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
            return
        if not {"Weibo", "PHEME"} <= set(corpora):
            parser.error("unfamiliar needs --weibo and --pheme")
        print(
            "| Trained on | Model | Foreign, marked | Foreign, above 0.9 | Own test stories, marked |\n"
            + "|---" * 5
            + "|"
        )
        models = options.model or list(MODELS)
        for own, foreign in (("Weibo", "PHEME"), ("PHEME", "Weibo")):
            rows = pool.map(partial(unfamiliar_figures, corpora[own], corpora[foreign], options.out / own), models)
            for model, shares in zip(models, rows, strict=True):
                print(f"| {own} | {model} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
