"""A run on several ranks is the same run."""

import h5py
import numpy as np
import pytest
from peers.probe import probe
from runs import BRIEF, dump, embed, relative_error, train
from support import hearsay

STEPS = {
    "glan": ("model.kind=glan", "train.batch=16"),
    # Walks are shared out by rank, so only an untrained embedding is the same on any number.
    "mglan": ("embed.coupling=finetune", "embed.epochs=0", "train.batch=2"),
}


@pytest.mark.parametrize("model", STEPS)
def test_one_steps_gradients_agree_with_dropout_on(model, small, tmp_path, record_property):
    one, *others = (dump("step", small, tmp_path / f"{n}.h5", *BRIEF, *STEPS[model], ranks=n) for n in (1, 2, 3))
    assert min(one.real(f"model.{key}") for key in ("dropout", "graph_dropout", "edge_dropout")) > 0
    names = [name for name in one.arrays if "gradients" in name or name in ("logits", "loss")]
    assert {"tables/words/gradients", "tables/nodes/gradients", "gradients/out.weight"} < set(names)
    errors = {(n, name): relative_error(other[name], one[name]) for n, other in enumerate(others, 2) for name in names}
    record_property("error", max(errors.values()))
    assert max(errors.values()) < 1e-5, errors
    for other in others:
        assert all(np.array_equal(other[name], one[name]) for name in one.arrays if name.endswith("touched"))


def test_somps_is_the_same_on_any_number_of_ranks(health, tmp_path, record_property):
    """Its scalers, features and word vectors are all shared out by rank, and a batch of two leaves a rank idle."""
    overrides = *BRIEF, "train.batch=2", "model.lstm_units=16"
    one, *others = (dump("step", health, tmp_path / f"{n}.h5", *overrides, config="somps", ranks=n) for n in (1, 2, 3))
    assert one.real("model.dropout") > 0
    assert {"records/shares.links/values", "tables/words/gradients", "gradients/shares.lstm.forward"} < set(one.arrays)
    errors = {
        (n, name): relative_error(other[name], one[name]) for n, other in enumerate(others, 2) for name in one.arrays
    }
    record_property("error", max(errors.values()))
    assert max(errors.values()) < 1e-5, errors
    alone, shared = (train(health, tmp_path / f"run{n}", *overrides, config="somps", ranks=n) for n in (None, 3))
    assert np.abs(alone.probabilities() - shared.probabilities()).max() < 1e-3


@pytest.fixture(scope="module")
def epochs(demo, tmp_path_factory):
    def epoch(ranks, seed):
        overrides = "model.kind=glan", "train.epochs=1", f"seed={seed}"
        return train(demo, tmp_path_factory.mktemp("epoch"), *overrides, ranks=ranks)

    return {"one": epoch(None, 0), "seed": epoch(None, 1), 2: epoch(2, 0), 3: epoch(3, 0)}


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_change_predictions_far_less_than_a_seed(epochs, ranks, record_property):
    def change(run):
        return np.abs(run.probabilities() - epochs["one"].probabilities()).mean()

    record_property("share", change(epochs[ranks]) / change(epochs["seed"]))
    assert change(epochs[ranks]) < change(epochs["seed"]) / 20


@pytest.mark.parametrize("ranks", ["one", 2, 3])
def test_each_story_is_scored_once(epochs, ranks):
    run = epochs[ranks]
    for part in ("validation", "test"):
        ids = [story for story, own in run.parts().items() if own == part]
        assert [row["id"] for row in run.rows(part)] == ids
        assert run.metrics[part]["count"] == np.sum(run.metrics[part]["confusion"]) == len(ids) > 0
    assert run.done.stdout.count("results:") == run.done.stderr.count("split:") == 1


def test_more_ranks_than_stories_in_a_batch_learn_and_repeat_bit_for_bit(small, tmp_path):
    overrides = *BRIEF, "train.batch=2", "train.epochs=4"
    first, again = (train(small, tmp_path / name, *overrides, ranks=3) for name in ("first", "again"))
    assert first.metrics["timing"]["ranks"] == 3
    assert first.metrics["test"]["accuracy"] > 0.8
    for name in ("predictions.csv", "embeddings.h5"):
        assert (first.folder / name).read_bytes() == (again.folder / name).read_bytes()


@pytest.mark.full
@pytest.mark.parametrize("name", ["twitter15", "twitter16"])
def test_the_probe_holds_on_two_and_four_ranks(name, data, tmp_path, record_property):
    corpus = tmp_path / "corpus.h5"
    hearsay("import", "glan", data / name, "-o", corpus)
    labels = dump("walks", corpus, tmp_path / "walks.h5", "embed.epochs=0", config="mglan-paper")["labels"]

    def score(ranks, seed):
        run = embed(
            corpus, tmp_path / f"{ranks}-{seed}", "embed.epochs=2", f"seed={seed}", config="mglan-paper", ranks=ranks
        )
        with h5py.File(run.folder / "embeddings.h5") as file:
            return probe(file["story/vector"][()], labels)

    # One seed's probe is good only to about 0.01.
    one, two, four = (np.mean([score(ranks, seed) for seed in range(2)]) for ranks in (None, 2, 4))
    record_property("probes", [one, two, four])
    assert one > 0.5
    assert min(two, four) > one - 0.02
