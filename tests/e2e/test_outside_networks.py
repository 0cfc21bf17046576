"""Networks that another project adds: examples/network/, and tests/outside/."""

import json
import shutil

import h5py
import numpy as np
import pytest
from runs import REPEATABLE, Run, read_csv, shell
from support import ROOT

EXAMPLE = ROOT / "examples" / "network" / "fasttext.yaml"


def outside(*words, ranks=1, status=0):
    done = shell(f'launch {f"-n {ranks}" if ranks > 1 else ""} "$build/hearsay-outside" "$@"', *words)
    assert done.returncode == status, done.stderr
    return done


def train(config, corpus, out, *overrides, ranks=1):
    words = config, f"corpus={corpus}", f"out={out}", "split.kind=given", *REPEATABLE, *overrides
    return Run(out, outside("train", *words, ranks=ranks))


def sweep(folder, corpus, base, grid, **settings):
    given = {"base": str(base), "corpus": str(corpus), "split.kind": "given", "grid": grid} | settings
    (folder / "grid.yaml").write_text(json.dumps(given))
    outside("sweep", folder / "grid.yaml", f"out={folder / 'sweep'}", *REPEATABLE)
    return [file.parent for file in folder.glob("sweep/trials/*/metrics.json")]


@pytest.fixture(scope="module")
def projection(tmp_path_factory):
    path = tmp_path_factory.mktemp("projection") / "projection.yaml"
    path.write_text("model: {kind: projection}\ntrain: {epochs: 2, lr: 0.01}\n")
    return path


@pytest.fixture(scope="module")
def example(demo, tmp_path_factory):
    return train(EXAMPLE, demo, tmp_path_factory.mktemp("example"), "checkpoint.every=0s", "train.epochs=4", ranks=2)


def test_the_example_is_short():
    assert len((EXAMPLE.parent / "fasttext.cpp").read_text().splitlines()) < 80


def test_the_example_learns_on_two_ranks_and_predicts(example, demo, tmp_path):
    assert (
        example.metrics["test"]["accuracy"] > example.metrics["baselines"]["largest_class"]["test"]["accuracy"] + 0.15
    )
    outside("predict", example.folder, demo, "-o", tmp_path / "labels.csv", ranks=2)
    predicted = {row["id"]: row for row in read_csv(tmp_path / "labels.csv")}
    columns = [f"p_{name}" for name in example.classes()]
    again = np.array([[float(predicted[row["id"]][column]) for column in columns] for row in example.rows()])
    assert np.abs(again - example.probabilities()).max() < 1e-4


def test_the_example_resumes_to_the_same_result(example, demo, tmp_path):
    words = EXAMPLE, f"corpus={demo}", f"out={tmp_path}", "split.kind=given", *REPEATABLE
    script = f"""(launch -n 2 "$build/hearsay-outside" train "$@") &
        until [[ -s {tmp_path}/log.jsonl ]]; do sleep 0.01; done; pkill -USR1 -f '^[^ ]*hearsay-outside .*={tmp_path} '
        wait $!"""
    assert shell(script, *words, "checkpoint.every=0s", "train.epochs=4").returncode == 75
    resumed = train(EXAMPLE, demo, tmp_path, "train.epochs=4", ranks=2)
    assert "resuming from" in resumed.done.stderr
    assert resumed.rows() == example.rows()


def test_a_sweep_shares_the_records_that_a_setting_is_declared_not_to_affect(small, tmp_path):
    trials = sweep(tmp_path, small, EXAMPLE, {"model.width": [4, 8], "model.buckets": [64, 128]}, **{"train.epochs": 1})
    assert len(trials) == 4
    assert len(list(tmp_path.glob("sweep/shared/records-*"))) == 2


def test_features_that_depend_on_the_seed_or_an_undeclared_key_are_never_stale(projection, small, tmp_path):
    trials = sweep(tmp_path, small, projection, {"seed": [0, 1], "model.hidden": [8, 9], "train.lr": [0.01, 0.02]})
    assert len(trials) == 8
    assert len(list(tmp_path.glob("sweep/shared/records-*"))) == 4
    for trial in trials[::2]:
        assert Run(trial).rows() == train(trial / "config.yaml", small, tmp_path / "alone").rows()
        shutil.rmtree(tmp_path / "alone")


@pytest.mark.parametrize("batch", [2, 16])
def test_batch_norm_and_a_loss_over_all_ranks_do_not_depend_on_their_number(projection, small, tmp_path, batch):
    """A batch of two leaves one of three ranks with no story."""
    overrides = f"train.batch={batch}", "train.optimiser=sgd", "train.lr=0.002", "train.epochs=1"
    one, three = (train(projection, small, tmp_path / str(n), *overrides, ranks=n) for n in (1, 3))
    assert np.abs(one.probabilities() - three.probabilities()).max() < 1e-3


def test_frozen_parameters_and_a_group_with_no_learning_rate_stay_as_they_began(projection, small, tmp_path):
    def weights(lr):
        run = train(projection, small, tmp_path / str(lr), "model.head_lr_scale=0", f"train.lr={lr}")
        with h5py.File(run.folder / "model" / "shard-0.h5") as file:
            assert file["buffers/norm.running_mean"][()].any()
            return {name: file[f"parameters/{name}.weight"][()] for name in ("frozen", "body", "head")}

    slow, fast = weights(1e-4), weights(1e-2)
    assert {name for name in slow if not np.array_equal(slow[name], fast[name])} == {"body"}
