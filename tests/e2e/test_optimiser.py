"""AdamW, warm-up, clipping and gradient accumulation, each against its formula."""

import numpy as np
import pytest
from runs import BRIEF, dump, relative_error, train

# With a batch this large, an epoch is one step.
ONE_STEP = *BRIEF, "model.kind=glan", "train.batch=10000", "train.weight_decay=0.1"


@pytest.fixture(scope="module")
def before(small, tmp_path_factory):
    return dump("step", small, tmp_path_factory.mktemp("before") / "step.h5", *ONE_STEP)


def trained_parts(before, after):
    """The values, the gradients and the new values of each parameter, and of each table's touched rows."""
    for name, gradient in before.group("gradients").items():
        yield before[f"parameters/{name}"], gradient, after[f"parameters/{name}"]
    for table in ("tables/words", "tables/nodes"):
        rows = before[f"{table}/touched"]
        yield before[f"{table}/values"][rows], before[f"{table}/gradients"], after[f"{table}/values"][rows]


def test_adamw_shrinks_the_weights_apart_from_the_gradient(before, small, tmp_path):
    after = dump("epoch", small, tmp_path / "epoch.h5", *ONE_STEP, "train.optimiser=adamw", "train.lr=0.1")
    for old, gradient, new in trained_parts(before, after):
        assert np.abs(old * (1 - 0.1 * 0.1) - 0.1 * gradient / (np.abs(gradient) + 1e-8) - new).max() < 1e-5


@pytest.mark.parametrize("share", [0.25, 2])
def test_clipping_takes_one_norm_over_parameters_and_tables(before, small, tmp_path, share):
    norm = np.sqrt(sum(np.square(gradient).sum() for _, gradient, _ in trained_parts(before, before)))
    overrides = "train.optimiser=sgd", "train.lr=1", f"train.clip_norm={share * norm}"
    after = dump("epoch", small, tmp_path / "epoch.h5", *ONE_STEP, *overrides, ranks=2)
    for old, gradient, new in trained_parts(before, after):
        assert np.abs(old - min(share, 1) * gradient - 0.1 * old - new).max() < 1e-5


@pytest.mark.parametrize(("ranks", "graphs"), [(1, "off"), (2, "on")])
def test_micro_batches_add_up_to_the_whole_batch(small, tmp_path, ranks, graphs):
    """Six parts of a batch of five leave one empty."""
    overrides = *BRIEF, "model.kind=glan", "train.batch=5", f"train.graphs={graphs}"
    whole = dump("step", small, tmp_path / "whole.h5", *overrides)
    parts = dump("step", small, tmp_path / "parts.h5", *overrides, "train.micro_batches=3", ranks=ranks)
    errors = {name: relative_error(parts[name], whole[name]) for name in whole.arrays}
    assert max(errors.values()) < 1e-5, errors


def test_the_first_of_four_steps_of_warm_up_has_a_quarter_of_the_rate(small, tmp_path):
    warming = train(small, tmp_path / "warming", *ONE_STEP, "train.epochs=1", "train.lr=0.04", "train.warmup_steps=4")
    plain = train(small, tmp_path / "plain", *ONE_STEP, "train.epochs=1", "train.lr=0.01")
    assert warming.rows() == plain.rows()
