"""The time to a good embedding of Weibo, beside gensim and SciPy, as whole commands on one thread."""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from usage import HEARSAY, measure

GENSIM_WALKS = 100_000
# A child starts with its parent's peak memory, so the probe has a process of its own.
PROBE = """
import sys, h5py
from peers.dumps import Dump
from peers.probe import probe
print(probe(h5py.File(sys.argv[1])["story/vector"][()], Dump(sys.argv[2])["labels"]))
"""


def print_row(name: str, seconds: float, megabytes: int, probes: Sequence[float]) -> None:
    spread = f" ± {statistics.stdev(probes):.3f}" if len(probes) > 1 else ""
    print(f"| {name} | {seconds:.2f} | {megabytes:,} | {statistics.mean(probes):.3f}{spread} |", flush=True)


def time_seeds(name: str, command: Sequence[object], scratch: Path, seeds: int) -> None:
    """The command takes `seed=N`, and writes out/embeddings.h5."""
    usages, probes = [], []
    for seed in range(seeds):
        shutil.rmtree(scratch / "out", ignore_errors=True)
        (scratch / "out").mkdir()
        usages.append(measure([*command, f"seed={seed}"], scratch))
        probes.append(float(measure([sys.executable, "-c", PROBE, "out/embeddings.h5", "walks.h5"], scratch).output))
    print_row(name, statistics.median(usage.seconds for usage in usages), usages[0].megabytes, probes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/weibo", description=__doc__)
    parser.add_argument("corpus", type=Path, help="from `hearsay import tables weibo-tables.tar.xz`")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--without-gensim", action="store_true", help="gensim takes minutes, and runs once")
    arguments = parser.parse_args()
    corpus = arguments.corpus.resolve()
    common = [f"corpus={corpus}", "threads=1", "device=cpu"]
    embed = [HEARSAY, "embed", "mglan-weibo", *common, "out=out"]
    stories = [*embed, "embed.export=stories"]
    commands: dict[str, list[object]] = {
        "`embed mglan-weibo`": embed,
        "The same, with `embed.export=stories`": stories,
        f"The same, and then {GENSIM_WALKS:,} walks": [*stories, f"embed.max_walks={GENSIM_WALKS}"],
        "h5py and SciPy, stories alone": [sys.executable, "-m", "peers.factorisation", corpus, "out/embeddings.h5"],
    }
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        dump = Path(os.environ["HEARSAY_BUILD"]) / "hearsay-dump"
        measure(
            [dump, "walks", "mglan-weibo-paper", *common, f"embed.max_walks={GENSIM_WALKS}", "out=walks.h5"], scratch
        )
        print("| Method | Seconds | Peak MB | Probe |\n|---|---|---|---|")
        for name, command in commands.items():
            time_seeds(name, command, scratch, arguments.seeds)
        if not arguments.without_gensim:
            usage = measure([sys.executable, "-m", "peers.embedding", "gensim", "walks.h5", "--probe"], scratch)
            gensim = json.loads(usage.output)
            print_row(f"gensim, {GENSIM_WALKS:,} walks", gensim["seconds"], usage.megabytes, [gensim["probe"]])


if __name__ == "__main__":
    main()
