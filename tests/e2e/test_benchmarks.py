"""The benchmark command runs every peer."""

import subprocess

from support import ROOT


def test_prints_a_row_for_each_peer(small):
    tiny = ["embed.dimensions=8", "embed.walk_length=10", "model.word_dimensions=8", "model.filters=4"]
    command = [ROOT / "benchmarks" / "run", "--corpus", small, "--probe-geometric", *tiny]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| corpus")]
    assert [row[1] for row in rows] == ["Hearsay", "gensim", "PyTorch Geometric", "GLAN", "MGLAN"]
    assert all(float(row[-1]) > 0 for row in rows)
