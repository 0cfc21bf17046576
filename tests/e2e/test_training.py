"""What training learns, how it is scored, and what it does with degenerate graphs."""

import json
from itertools import pairwise

import h5py
import numpy as np
import pytest
from collection import WORDS, Collection
from runs import BRIEF, dump, embed, relative_error, settings, train
from sklearn import metrics
from support import hearsay


@pytest.fixture(scope="module")
def learnt(demo, tmp_path_factory):
    return train(demo, tmp_path_factory.mktemp("learnt"), "split.test=0.2")


def texts(file, column):
    letters = file[f"{column}/bytes"][()].tobytes()
    return [letters[begin:end].decode() for begin, end in pairwise(file[f"{column}/offsets"][()])]


@pytest.mark.parametrize("signal", ["text", "replies", "spreaders"])
def test_each_planted_signal_is_learnt(learnt, demo, signal, record_property):
    with h5py.File(demo) as file:
        tags = dict(zip(texts(file, "stories/id"), texts(file, "stories/tags"), strict=True))
    right = [row["label"] == row["predicted"] for row in learnt.rows("test") if tags[row["id"]] == signal]
    record_property("accuracy", np.mean(right))
    assert len(right) > 20
    assert np.mean(right) > 0.8


def assert_scored_as_scikit_learn(run, part):
    labels, predicted = ([row[column] for row in run.rows(part)] for column in ("label", "predicted"))
    classes, probabilities, ours = run.classes(), run.probabilities(part), run.metrics[part]
    assert predicted == [classes[best] for best in probabilities.argmax(1)]
    aucs = [metrics.roc_auc_score(np.equal(labels, name), probabilities[:, i]) for i, name in enumerate(classes)]
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "macro_f1": metrics.f1_score(labels, predicted, average="macro"),
        "auc": np.mean(aucs),
        "loss": metrics.log_loss(labels, probabilities, labels=classes),
        "count": len(labels),
    }
    assert {key: ours[key] for key in expected} == pytest.approx(expected, abs=1e-9, rel=0)
    assert ours["confusion"] == metrics.confusion_matrix(labels, predicted, labels=classes).tolist()
    by_class = metrics.precision_recall_fscore_support(labels, predicted, labels=classes, zero_division=0)
    for name, *values in zip(classes, *by_class, aucs, strict=True):
        own = [ours["classes"][name][key] for key in ("precision", "recall", "f1", "count", "auc")]
        assert own == pytest.approx(values, abs=1e-9, rel=0)


@pytest.mark.parametrize("part", ["validation", "test"])
def test_scores_match_scikit_learn(learnt, part):
    assert_scored_as_scikit_learn(learnt, part)


def test_scores_match_scikit_learn_with_ties_and_a_class_never_predicted(tmp_path):
    made = Collection()
    for story in made.part("test")[:7]:
        story["text"] = ""
        made.remove_posts(story)
    for story in made.part("train"):
        story["label"] = story["label"].replace("unverified", "true")
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", *BRIEF, "model.kind=glan")
    assert len(np.unique(run.probabilities("test"), axis=0)) < len(run.rows("test"))
    assert "unverified" not in {row["predicted"] for row in run.rows()}
    assert_scored_as_scikit_learn(run, "test")


def test_the_best_epoch_is_the_one_kept(tmp_path):
    # The validation labels contradict the training ones, so on any processor their loss rises as the model learns.
    made = Collection()
    labels = sorted({story["label"] for story in made.stories})
    for story in made.part("validation"):
        story["label"] = labels[labels.index(story["label"]) - 1]
    overrides = "train.epochs=30", "train.select=loss", "train.patience=1", "train.stop_after=2"
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", *BRIEF, *overrides)
    log = [json.loads(line) for line in (run.folder / "log.jsonl").read_text().splitlines()]
    losses = [epoch["validation"]["loss"] for epoch in log]
    assert run.metrics["best_epoch"] == 1 + np.argmin(losses) == len(log) - 2
    assert run.metrics["validation"]["loss"] == pytest.approx(min(losses), rel=1e-4)
    assert log[-1]["lr"] == log[-2]["lr"] / 2


def test_each_coupling_learns_and_treats_the_embedding_as_it_says(small, tmp_path):
    common = *BRIEF, "graph.scope=all", "train.epochs=8", "train.batch=8"
    runs = {
        name: train(small, tmp_path / name, *common, f"embed.coupling={name}")
        for name in ("frozen", "alternate", "finetune")
    }
    alone = embed(small, tmp_path / "alone", *common)
    steps = alone.metrics["timing"]["walk_steps"]
    assert [run.metrics["timing"]["walk_steps"] for run in runs.values()] == [steps, 8 * steps, steps]
    assert all(run.metrics["test"]["accuracy"] > 0.8 for run in runs.values())

    def moved(run):
        before = alone.vectors()
        return {story for story, vector in run.vectors().items() if not np.array_equal(vector, before[story])}

    parts = runs["frozen"].parts()
    assert moved(runs["frozen"]) == set()
    assert moved(runs["alternate"]) == set(parts)
    assert moved(runs["finetune"]) == {story for story, part in parts.items() if part == "train"}


def test_word_vectors_start_the_table_on_every_rank(small, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("".join(f"{word} {number} 1 2\n" for number, word in enumerate(WORDS)))
    one, two = (
        dump("step", small, tmp_path / f"{n}.h5", *BRIEF, "model.kind=glan", f"text.vectors={vectors}", ranks=n)
        for n in (1, 2)
    )
    table = one["tables/words/values"]
    assert sorted(table[table[:, 2] == 2].tolist()) == [[number, 1, 2] for number in range(len(WORDS))]
    assert relative_error(two["logits"], one["logits"]) < 1e-5


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize("edges", [0, 1])
def test_a_graph_of_one_edge_or_none_invents_no_more(edges, ranks, tmp_path):
    made = Collection(15)
    made.posts.clear()
    for story in made.stories[:edges]:
        made.add_post(story, "lonely", 1)
    overrides = *BRIEF, "embed.walks_per_node=5", "embed.walk_length=10"
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", *overrides, ranks=ranks)
    assert [story for story, vector in run.vectors().items() if vector.any()] == ["s0"] * edges
    assert list(run.vectors("user")) == ["lonely"] * edges
    assert run.metrics["timing"]["walk_steps"] == edges * 2 * 5 * 10
    assert np.allclose(run.probabilities().sum(1), 1)


def test_a_metapath_over_follows_reaches_users_alone(demo, tmp_path):
    run = embed(demo, tmp_path, "embed.metapaths=user -follow- user", "embed.epochs=1", ranks=2)
    assert not any(vector.any() for vector in run.vectors().values())
    assert np.mean([vector.any() for vector in run.vectors("user").values()]) > 0.9


@pytest.mark.parametrize(
    ("override", "message", "ranks"),
    [
        ("train.lr=1e30", "the loss is NaN", None),
        ("train.lr=1e30", "the loss is NaN", 2),
        ("embed.lr=1e6", "diverged", 2),
    ],
)
def test_divergence_ends_the_run_with_a_message_and_no_scores(small, tmp_path, override, message, ranks):
    done = hearsay("train", *settings(small, tmp_path, *BRIEF, override), ranks=ranks, status=1)
    assert done.stderr.count(message) == 1
    assert done.stdout == ""
    assert not (tmp_path / "metrics.json").exists() and not (tmp_path / "predictions.csv").exists()


def test_vectors_stay_bounded_around_popular_stories(tmp_path):
    hearsay("synth", "weibo", "--scale", 0.02, "-o", tmp_path / "weibo.h5")
    run = embed(
        tmp_path / "weibo.h5", tmp_path / "run", "embed.epochs=1", "embed.dimensions=16", config="mglan-weibo-paper"
    )
    assert np.linalg.norm(np.array(list(run.vectors("user").values())), axis=1).max() < 15
