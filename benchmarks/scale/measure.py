"""Measures strong and weak scaling of the embedding and the classifier, and projects it to 64 ranks."""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from scale.plot import draw
from scale.points import Network, Point, project

HEARSAY = Path(__file__).resolve().parents[2] / "launch" / "hearsay"
SIZES = [1, 2, 4, 8, 16, 32, 64]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmarks/scaling", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("settings", nargs="*", help="overrides, as key=value")
    parser.add_argument("-o", "--out", type=Path, default=Path("runs/scaling"), help="a folder that all ranks share")
    parser.add_argument("--config", default="mglan-weibo-paper")
    parser.add_argument("--most-ranks", type=int, default=os.process_cpu_count(), help="default: one a core")
    parser.add_argument("--threads", type=int, default=1, help="a rank")
    parser.add_argument("--walks", type=int, default=1_000_000, help="in all (strong), or a rank (weak)")
    parser.add_argument("--batch", type=int, default=64, help="in all (strong), or a rank (weak)")
    parser.add_argument("--latency", type=float, default=5, help="microseconds a hop, for the projection")
    parser.add_argument("--bandwidth", type=float, default=25, help="GB/s a rank, for the projection")
    return parser.parse_intermixed_args()


def measure(options: argparse.Namespace, task: str, scaling: str, ranks: int) -> Point:
    growth = ranks if scaling == "weak" else 1
    if task == "embedding":
        # Enough walks a node that the sample is never cut short.
        command, own = (
            "embed",
            ["embed.epochs=1", f"embed.max_walks={options.walks * growth}", "embed.walks_per_node=100000"],
        )
    else:
        command, own = (
            "train",
            ["embed.epochs=0", f"train.batch={options.batch * growth}", f"train.epochs={2 * growth}"],
        )
    with tempfile.TemporaryDirectory(dir=options.out) as folder:
        shared = [f"corpus={options.corpus}", f"out={folder}", f"threads={options.threads}", "checkpoint.every=1d"]
        line = [str(HEARSAY), "-n", str(ranks), command, options.config, *shared, *options.settings, *own]
        done = subprocess.run(line, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        if "ranks share a GPU" in done.stderr:
            raise SystemExit(f"some of {ranks} ranks share a GPU, so this would time the host and not NCCL")
        timing = json.loads(Path(folder, "metrics.json").read_text())["timing"]
    talking, waiting = timing["communication_seconds"], timing["waiting_seconds"]
    return Point(
        task=task,
        scaling=scaling,
        ranks=ranks,
        source="measured",
        work=timing["walk_steps"] if task == "embedding" else len(timing["epoch_seconds"]),
        compute_seconds=timing["fit_seconds"] - talking - waiting,
        communication_seconds=talking,
        waiting_seconds=waiting,
        messages=timing["messages"],
        message_bytes=timing["message_bytes"],
    )


def main() -> None:
    options = arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    network = Network(options.latency * 1e-6, options.bandwidth * 1e9)
    curves = []
    for task in ("embedding", "classifier"):
        alone = measure(options, task, "strong", 1)
        for scaling in ("strong", "weak"):
            curve = [replace(alone, scaling=scaling)]
            curve += [measure(options, task, scaling, ranks) for ranks in SIZES[1:] if ranks <= options.most_ranks]
            # One rank sends nothing, so there is nothing to project from.
            if len(curve) > 1:
                curve += [project(curve[-1], ranks, network) for ranks in SIZES[len(curve) :]]
            curves.append(curve)
            for point in curve:
                print(f"{task} {scaling} {point.ranks} ranks: {point.speedup_over(curve[0]):.2f}x ({point.source})")
    rows = [asdict(p) | {"seconds": p.seconds, "speedup": p.speedup_over(curve[0])} for curve in curves for p in curve]
    with open(options.out / "scaling.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)
    (options.out / "scaling.svg").write_text(draw(curves), encoding="utf-8")
    print(f"wrote scaling.csv and scaling.svg in {options.out}")


if __name__ == "__main__":
    main()
