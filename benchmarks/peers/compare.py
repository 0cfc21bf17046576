"""Runs Hearsay and its peers one after another, on one thread of one core, and prints Markdown tables."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py

from peers.classifier import epoch_seconds
from peers.dumps import Dump
from peers.embedding import Embedding, with_gensim, with_geometric
from peers.glan import Glan
from peers.packed import PackedGlan
from peers.probe import probe


def call(program: str, *words: object) -> None:
    command = [os.path.join(os.environ["HEARSAY_BUILD"], program), *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.stderr.write(done.stderr)
        sys.exit(done.returncode)


@dataclass
class Trial:
    corpus: Path
    scratch: Path
    device: str
    overrides: list[str]

    def settings(self, out: Path) -> list[str]:
        defaults = ["threads=1", f"device={self.device}", "embed.epochs=2", "train.epochs=2"]
        return [*defaults, *self.overrides, f"corpus={self.corpus}", f"out={out}"]

    def run(self, command: str, preset: str) -> Path:
        out = self.scratch / f"{command}-{preset}"
        call("hearsay", command, preset, *self.settings(out))
        return out

    def dump(self, what: str, preset: str) -> Dump:
        out = self.scratch / "dump.h5"
        call("hearsay-dump", what, preset, *self.settings(out))
        return Dump(out)


def embedding_rows(trial: Trial, probe_geometric: bool) -> Iterator[list[str]]:
    dump, run = trial.dump("walks", "mglan-paper"), trial.run("embed", "mglan-paper")
    timing = json.loads((run / "metrics.json").read_text())["timing"]
    with h5py.File(run / "embeddings.h5") as file:
        ours = Embedding(timing["walk_steps"], timing["embed_seconds"], file["story/vector"][()])
    gensim, geometric = with_gensim(dump), with_geometric(dump, trial.device, probe_geometric)
    for name, made in {"Hearsay": ours, "gensim": gensim, "PyTorch Geometric": geometric}.items():
        score = "" if made.stories is None else f"{probe(made.stories, dump['labels']):.3f}"
        yield [name, f"{made.rate:,.0f}", f"{made.rate / gensim.rate:.2f}", score]


def classifier_rows(trial: Trial, models: list[str]) -> Iterator[list[str]]:
    for model in models:
        preset = f"{model}-paper"
        ours = min(json.loads((trial.run("train", preset) / "metrics.json").read_text())["timing"]["epoch_seconds"])
        dump = trial.dump("step", preset)
        theirs = [min(epoch_seconds(dump, trial.device, kind)) for kind in (Glan, PackedGlan)]
        yield [model.upper(), f"{ours:.2f}", *(cell for t in theirs for cell in (f"{t:.2f}", f"{t / ours:.1f}"))]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="settings, which the peers follow too")
    parser.add_argument("--only", choices=["embedding", "classifier"])
    parser.add_argument("--corpus", type=Path, action="append", help="by default Twitter15 and 16, from HEARSAY_DATA")
    parser.add_argument("--model", choices=["glan", "mglan"], action="append", help="by default both")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="gensim stays on the CPU")
    parser.add_argument("--core", type=int, default=max(os.sched_getaffinity(0)))
    parser.add_argument("--probe-geometric", action="store_true", help="trains PyTorch Geometric in full: slow")
    return parser.parse_intermixed_args()


def import_twitter(scratch: Path) -> Iterator[Path]:
    for name in ("twitter15", "twitter16"):
        source = Path(os.environ["HEARSAY_DATA"]) / name
        if not source.is_dir():
            sys.exit(f"{source}: is missing; set HEARSAY_DATA to the folder that holds {name}, or give --corpus")
        call("hearsay", "import", "glan", source, "-o", scratch / f"{name}.h5")
        yield scratch / f"{name}.h5"


def main() -> None:
    arguments = parse_arguments()
    os.sched_setaffinity(0, {arguments.core})
    with tempfile.TemporaryDirectory() as scratch:
        trials = [
            Trial(corpus, Path(tempfile.mkdtemp(dir=scratch)), arguments.device, arguments.overrides)
            for corpus in arguments.corpus or import_twitter(Path(scratch))
        ]
        if arguments.only != "classifier":
            print_header("Corpus", "Embedding", "Walk steps a second", "Times gensim", "Probe")
            for trial in trials:
                for row in embedding_rows(trial, arguments.probe_geometric):
                    print_row(trial.corpus.stem, *row)
        if arguments.only != "embedding":
            peers = ["Padded PyTorch (s)", "Times faster", "Packed PyTorch (s)", "Times faster"]
            print_header("Corpus", "Fastest epoch", "Hearsay (s)", *peers)
            for trial in trials:
                for row in classifier_rows(trial, arguments.model or ["glan", "mglan"]):
                    print_row(trial.corpus.stem, *row)


if __name__ == "__main__":
    main()
