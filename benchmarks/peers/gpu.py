"""The timings of benchmarks/gpu, as Markdown tables. On the CPU they are tiny, and only show that it runs."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import h5py

from peers.classifier import epoch_seconds
from peers.compare import Trial, call, print_header, print_row
from peers.embedding import Embedding, with_geometric
from peers.probe import probe

VARIANTS = {"default": [], "no CUDA graph": ["train.graphs=off"], "bf16": ["train.precision=bf16"]}
TINY = ["embed.dimensions=8", "embed.max_walks=500", "model.word_dimensions=8", "model.filters=4", "train.epochs=1"]


def run(trial: Trial, command: str, preset: str, *overrides: str) -> Path:
    scratch = Path(tempfile.mkdtemp(dir=trial.scratch))
    return Trial(trial.corpus, scratch, trial.device, [*trial.overrides, *overrides]).run(command, preset)


def timing_of(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "metrics.json").read_text())["timing"]


def embedding_of(folder: Path) -> Embedding:
    with h5py.File(folder / "embeddings.h5") as file:
        return Embedding(timing_of(folder)["walk_steps"], timing_of(folder)["embed_seconds"], file["story/vector"][()])


def time_epoch(trial: Trial) -> None:
    print_header("Model", "Fastest epoch", "Seconds", "Times PyTorch (target 3)")
    for model in ("glan", "mglan"):
        theirs = min(epoch_seconds(trial.dump("step", f"{model}-paper"), trial.device))
        print_row(model.upper(), "Padded PyTorch", f"{theirs:.3f}", "1.0")
        for name, overrides in VARIANTS.items():
            ours = min(timing_of(run(trial, "train", f"{model}-paper", *overrides))["epoch_seconds"])
            print_row(model.upper(), f"Hearsay, {name}", f"{ours:.3f}", f"{theirs / ours:.1f}")


def time_embedding(trial: Trial) -> None:
    dump = trial.dump("walks", "mglan-paper")
    print_header("Embedding", "Walk steps a second", "Times PyTorch Geometric (target 20)", "Probe")
    geometric = with_geometric(dump, trial.device, whole=True)
    rows = {
        "PyTorch Geometric": geometric,
        "Hearsay": embedding_of(run(trial, "embed", "mglan-paper")),
        "Hearsay, uniform walks": embedding_of(run(trial, "embed", "mglan-paper", "embed.weighted=false")),
        "Hearsay on the CPU's cores": embedding_of(run(trial, "embed", "mglan-paper", "device=cpu", "threads=none")),
    }
    for name, made in rows.items():
        score = "" if made.stories is None else f"{probe(made.stories, dump['labels']):.3f}"
        print_row(name, f"{made.rate:,.0f}", f"{made.rate / geometric.rate:.1f}", score)


def time_weibo(trial: Trial) -> None:
    made = embedding_of(run(trial, "embed", "mglan-paper", "embed.epochs=1"))
    print_header("An epoch of the generated Weibo", "Seconds (target 10)", "Walk steps a second (target 140,000,000)")
    print_row(f"{made.walk_steps:,} walk steps", f"{made.seconds:.2f}", f"{made.rate:,.0f}")


def main() -> None:
    # Each part, with the share of the generated Weibo that it takes.
    parts = {"epoch": (time_epoch, 0.1), "weibo": (time_weibo, 1.0), "embedding": (time_embedding, 0.04)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--corpus", type=Path)
    arguments = parser.parse_args()
    work, scale = parts[arguments.part]
    overrides = ["threads=none", "train.epochs=6"]
    if arguments.device == "cpu":
        scale, overrides = 0.01, TINY
    with tempfile.TemporaryDirectory() as scratch:
        corpus = arguments.corpus
        if corpus is None or arguments.part == "weibo":
            corpus = Path(scratch) / "weibo.h5"
            call("hearsay", "synth", "weibo", "--scale", scale, "-o", corpus)
        work(Trial(corpus, Path(scratch), arguments.device, overrides))


if __name__ == "__main__":
    main()
