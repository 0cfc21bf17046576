"""Hearsay's packed, sparse GLAN and MGLAN against plain padded PyTorch, at the papers' sizes."""

from collections import Counter
from itertools import pairwise

import h5py
import numpy as np
import pytest
from collection import Collection
from peers import weights
from peers.classifier import Trainer
from peers.dumps import read_stories
from runs import dump, relative_error, train

TOLERANCE = 1e-4
PLAIN = ("model.dropout=0", "model.graph_dropout=0", "model.edge_dropout=0", "train.batch=12", "model.max_spreaders=20")
# At a higher rate, rounding soon moves a maximum to another window in one of the two.
GENTLE = "train.lr=0.0001"
MODELS = {
    "glan": (*PLAIN, "train.weight_decay=0.001", "train.label_smoothing=0.1", "train.balanced=true"),
    "mglan": (*PLAIN, "embed.coupling=finetune"),
}


@pytest.fixture(scope="module")
def awkward():
    """The first batch holds every odd story."""
    made = Collection(45)
    training = made.part("train")
    for story, length in zip(training, [0, 1, 2, 4, 49, 50, 70], strict=False):
        story["text"] = made.sentence(length)
    training[7]["text"] = "all unheard of"
    training[-1]["label"] = "false"
    bare, no_replies, no_spreaders, crowded = training[0], training[8], training[9], training[10]
    for story in (bare, no_replies, no_spreaders, crowded):
        made.remove_posts(story)
    made.add_post(no_replies, "anyone0", 3)
    made.add_post(no_spreaders, None, 3, "unknown")
    for minute in range(35):
        made.add_post(crowded, f"anyone{minute}", minute, made.sentence(1 + 2 * minute))
    return made


@pytest.fixture(scope="module")
def corpus(awkward, tmp_path_factory):
    return awkward.save(tmp_path_factory.mktemp("awkward") / "tables")


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def untrained(model, corpus, tmp_path_factory):
    return dump("step", corpus, tmp_path_factory.mktemp(model) / "step.h5", *MODELS[model], GENTLE, config=model)


@pytest.fixture(scope="module")
def run(model, corpus, tmp_path_factory):
    return train(corpus, tmp_path_factory.mktemp(model), *MODELS[model], "train.epochs=2", config=model)


@pytest.fixture(scope="module")
def trained(run):
    return dump("model", None, run.folder / "model.h5", config=run.folder / "config.yaml")


@pytest.mark.parametrize("stage", ["untrained", "trained"])
def test_outputs_and_gradients_match(model, stage, request, record_property):
    ours = request.getfixturevalue(stage)
    oracle = Trainer(ours)
    logits, loss = oracle.backward(ours["batch"])
    errors = {"logits": relative_error(ours["logits"], logits.numpy()), "loss": abs(ours["loss"][0] - loss.item())}
    parameters = dict(oracle.model.named_parameters())
    for name, gradient in weights.translate(ours.group("gradients"), oracle.model).items():
        assert gradient.any(), name
        errors[name] = relative_error(gradient.numpy(), parameters.pop(name).grad.numpy())
    for table in ("words", "nodes"):
        expected = parameters.pop(f"{table}.weight").grad.coalesce()
        assert ours[f"tables/{table}/touched"].tolist() == expected.indices()[0].tolist()
        errors[table] = relative_error(ours[f"tables/{table}/gradients"], expected.values().numpy())
    assert not parameters
    record_property("error", max(errors.values()))
    assert max(errors.values()) < TOLERANCE, errors


def test_an_epoch_of_adam_matches(model, corpus, untrained, tmp_path, record_property):
    ours = dump("epoch", corpus, tmp_path / "epoch.h5", *MODELS[model], GENTLE, config=model)
    oracle = Trainer(untrained)
    oracle.epoch(untrained.training_stories())
    before, after = weights.state_of(untrained, oracle.model), weights.state_of(ours, oracle.model)
    for name, expected in oracle.model.state_dict().items():
        # The softmax cancels much of this layer's gradient, and Adam scales up the rounding that is left.
        share = 0.2 if name.startswith("cross.hidden") else 0.01
        assert (after[name] - expected).norm() < share * (expected - before[name]).norm(), name
    error = relative_error(ours["logits"], oracle.backward(ours["batch"])[0].numpy())
    record_property("error", error)
    assert error < TOLERANCE


def test_the_saved_model_gives_the_runs_predictions(run, trained):
    oracle = Trainer(trained)
    rows = np.array([int(row["id"].removeprefix("s")) for row in run.rows()])
    expected = oracle.model.eval()(oracle.stories.batch(rows, "cpu")).softmax(1).detach().numpy()
    assert relative_error(run.probabilities(), expected) < TOLERANCE


def test_records_hold_what_the_definition_reads(awkward, run, trained):
    with h5py.File(run.folder / "model" / "shard-0.h5") as file:
        letters = file["vocabulary/bytes"][()].tobytes()
        vocabulary = [letters[begin:end].decode() for begin, end in pairwise(file["vocabulary/offsets"][()])]
    counts = Counter()
    for story, record in zip(awkward.stories, read_stories(trained), strict=True):
        posts = sorted((post for post in awkward.posts if post["story"] == story["id"]), key=lambda post: post["time"])
        texts = [text.split()[:50] for text in [story["text"], *[post["text"] for post in posts if post["text"]][:30]]]
        assert [[vocabulary[word] for word in text] for text in [record.source, *record.replies]] == [
            [word for word in text if word in vocabulary] for text in texts
        ]
        counts.update(word for text in texts for word in text if story["split"] == "train")
        minutes = {}
        for post in posts:
            minutes.setdefault(post["user"], (post["time"] - story["time"]).total_seconds() / 60)
        assert record.weights == pytest.approx([1 / (1 + minutes[user]) for user in minutes if user][:20])
    assert set(vocabulary) == {word for word, count in counts.items() if count >= 2}
