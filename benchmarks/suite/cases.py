"""Times every subcommand through the command line, on small and large inputs and on odd ones."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imports import write_weibo

from suite.bench import HEADER, Bench, Peer
from suite.inputs import write_giant

HOLD_OUT = "split.test=0.15"
EPOCH = f"train.epochs=1 {HOLD_OUT}"
SAMPLE = "embed.epochs=1 embed.max_walks=20000"
GENSIM = Peer("gensim", "-m peers.embedding gensim dump.h5", "walks")
PACKED = Peer("packed PyTorch", "-m suite.packed_epochs dump.h5", "step")
GRID = "base: demo\ngrid:\n  train.lr: [0.002, 0.001]\n  seed: [0, 1]\n"


def apply(bench: Bench, run: str) -> None:
    bench.run(f"evaluate {run} --cutoffs 0,1h,8h")
    bench.run(f"predict {run}", "c.h5 -o labels.csv")


def demo(bench: Bench, scale: int) -> None:
    bench.run("synth demo", f"--scale {scale} -o c.h5")
    bench.run("inspect", "c.h5")
    bench.run("embed demo", "embed.epochs=1 embed.walks_per_node=1 out=vectors")
    bench.run("train demo", f"{EPOCH} embed.epochs=1 embed.walks_per_node=1 out=demo")
    bench.run("train linear", f"{HOLD_OUT} out=linear")
    bench.run("train best", f"{HOLD_OUT} out=best")
    apply(bench, "demo")
    bench.run("report demo linear", "-o report.html")
    (bench.folder / "grid.yaml").write_text(GRID)
    bench.run("sweep", f"grid.yaml {EPOCH} {SAMPLE} out=sweep")


def giant(bench: Bench, posts: int) -> None:
    bench.write(write_giant, posts)
    bench.run("import tables", "data -o c.h5")
    bench.run("inspect", "c.h5")
    bench.run("train demo", f"{EPOCH} {SAMPLE} out=demo")
    apply(bench, "demo")


def health(bench: Bench, scale: float) -> None:
    bench.run("synth health", f"--scale {scale} -o c.h5")
    bench.run("train somps", f"{EPOCH} out=somps")
    apply(bench, "somps")


def dimensions(bench: Bench) -> None:
    bench.link("twitter15")
    bench.run("import glan", "data -o c.h5")
    for width in (64, 512):
        bench.run(f"embed mglan-paper embed.dimensions={width}", f"embed.epochs=1 threads=1 out={width}", GENSIM)


def batches(bench: Bench) -> None:
    bench.link("twitter16")
    bench.run("import glan", "data -o c.h5")
    bench.run("train glan-paper train.batch=256", f"{EPOCH} threads=1 out=glan", PACKED)
    bench.run("predict glan --explain", "c.h5 -o labels.csv")


def trees(bench: Bench) -> None:
    bench.link("rumor_detection_acl2017.tar.xz")
    bench.run("import twitter-tree", "data.tar.xz --set twitter15 -o c.h5")
    bench.run("inspect", "c.h5")
    bench.run("train mglan", f"{EPOCH} {SAMPLE} split.kind=random out=mglan")
    apply(bench, "mglan")


def chinese(bench: Bench) -> None:
    bench.link("weibo-tables.tar.xz")
    bench.run("import tables", "data.tar.xz -o c.h5")
    bench.run("inspect", "c.h5")
    bench.run("train mglan-weibo-paper embed.dimensions=64", f"{EPOCH} {SAMPLE} out=mglan")
    apply(bench, "mglan")


def weibo_json(bench: Bench) -> None:
    bench.write(write_weibo, 500_000_000)
    bench.run("import weibo", "data --threads 1 -o c.h5", Peer("plain Python", "-m imports_peer data peer.h5"))


# Where a group has several inputs, each is ten times the one before.
GROUPS: dict[str, dict[str, Callable[[Bench], None]]] = {
    "small": {"600 stories": partial(demo, scale=1)},
    "large": {"6,000 stories": partial(demo, scale=10), "60,000 stories": partial(demo, scale=100)},
    "giant": {f"A cascade of {posts:,}": partial(giant, posts=posts) for posts in (100_000, 1_000_000)},
    "health": {"A tenth of Health": partial(health, scale=0.1), "Health": partial(health, scale=1)},
    "dimensions": {"Twitter15": dimensions},
    "batches": {"Twitter16": batches},
    "trees": {"Twitter15's full trees": trees},
    "chinese": {"Weibo": chinese},
    "json": {"500 MB of JSON": weibo_json},
}


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks/commands", description=__doc__)
    parser.add_argument("groups", nargs="*", choices=GROUPS, help="by default all")
    print(HEADER)
    for group in parser.parse_args().groups or GROUPS:
        before = Bench("", Path())
        for name, case in GROUPS[group].items():
            with tempfile.TemporaryDirectory() as folder:
                bench = Bench(name, Path(folder), before.taken)
                try:
                    case(bench)
                except FileNotFoundError as error:
                    print(f"{group} was NOT timed: {error}", file=sys.stderr)
            before = bench


if __name__ == "__main__":
    main()
