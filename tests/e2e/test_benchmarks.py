"""The benchmark command runs every peer."""

import subprocess

from peers.classifier import Trainer
from peers.packed import PackedGlan
from runs import dump, relative_error
from support import ROOT


def test_prints_a_row_for_each_peer(small):
    tiny = ["embed.dimensions=8", "embed.walk_length=10", "model.word_dimensions=8", "model.filters=4"]
    command = [ROOT / "benchmarks" / "run", "--corpus", small, "--probe-geometric", *tiny]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| corpus")]
    assert [row[1] for row in rows] == ["Hearsay", "gensim", "PyTorch Geometric", "GLAN", "MGLAN"]
    assert all(float(row[-1]) > 0 for row in rows)


def test_the_packed_peer_is_the_same_model(demo, tmp_path):
    plain = ["model.dropout=0", "model.graph_dropout=0", "model.edge_dropout=0"]
    made = dump("epoch", demo, tmp_path / "dump.h5", "split.kind=given", "embed.epochs=1", "train.batch=96", *plain)
    trainer = Trainer(made, kind=PackedGlan)
    logits, _ = trainer.backward(made["batch"])
    assert relative_error(logits.numpy(), made["logits"]) < 1e-4
