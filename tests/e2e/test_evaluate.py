"""Scores by deadline, and on another corpus."""

import json

import pytest
from collection import Collection
from runs import BRIEF, Run, train
from support import hearsay


def evaluate(run, *args, ranks=None):
    return json.loads(hearsay("evaluate", run.folder, "--json", "threads=1", *args, ranks=ranks).stdout)


def told_by_late_posts(minutes):
    """Only spreaders after half an hour show a story's label."""
    collection = Collection()
    collection.posts = []
    for number, story in enumerate(collection.stories):
        story["text"] = "the same"
        collection.add_post(story, "early", 1)
        collection.add_post(story, f"fan{number % 3}", 30)
        collection.add_post(story, None, minutes, "a reply")
    return collection


def test_the_curve_rises_when_the_evidence_arrives_and_ends_with_the_score_of_the_run(tmp_path):
    corpus = told_by_late_posts(45).save(tmp_path / "tables")
    run = train(corpus, tmp_path / "run", "split.kind=random", "split.folds=3", config="linear")
    curve = evaluate(run, "--cutoffs", "1h,0,10m,60m", ranks=2)
    points = curve["points"]
    assert [(p["cutoff"], p["posts"], p["replies"], p["stories_without_posts"]) for p in points] == [
        ("0", 0, 0, 60),
        ("10m", 60, 0, 0),
        ("1h", 180, 60, 0),
        (None, 180, 60, 0),
    ]
    assert [p["test"]["accuracy"] for p in points] == pytest.approx([1 / 3, 1 / 3, 1, 1], abs=0.06)
    assert points[-1]["test"] == run.metrics["test"]
    assert json.loads((run.folder / "deadlines.json").read_text()) == curve
    assert curve["note"] in (run.folder / "report.html").read_text()
    assert not (run.folder / "deadlines").exists()


def test_a_model_that_saw_the_future_or_untimed_replies_is_trained_again(tmp_path):
    corpus = told_by_late_posts(None).save(tmp_path / "tables")
    run = train(corpus, tmp_path / "run", *BRIEF, "graph.scope=all")
    curve = evaluate(run, "--cutoffs", "1h")
    assert "graph.scope=train" in curve["note"]
    assert "without replies" in curve["note"]
    honest = train(corpus, tmp_path / "honest", *BRIEF, "cutoff=1h")
    assert curve["points"][0]["test"]["loss"] == pytest.approx(honest.metrics["test"]["loss"], abs=1e-5)


def test_retraining_equals_a_run_with_that_cutoff(small, tmp_path):
    run = train(small, tmp_path / "run", *BRIEF)
    curve = evaluate(run, "--cutoffs", "20m", "--retrain")
    alone = train(small, tmp_path / "alone", *BRIEF, "cutoff=20m")
    assert curve["points"][0]["test"] == alone.metrics["test"] == Run(run.folder / "deadlines" / "20m").metrics["test"]
    assert "after the run's own cutoff" in hearsay("evaluate", alone.folder, "--cutoffs", "1h", status=2).stderr
    assert '"soon"' in hearsay("evaluate", alone.folder, "--cutoffs", "0,soon", status=2).stderr


def test_another_corpus_is_scored_without_the_stories_that_the_model_learnt_from(small, tmp_path):
    run = train(small, tmp_path / "run", "split.kind=given", config="linear")
    assert evaluate(run)["points"][0]["test"] == run.metrics["test"]
    other = Collection(66)
    other.stories[-1]["label"] = "satire"
    other.stories[-2]["label"] = None
    test = evaluate(run, f"corpus={other.save(tmp_path / 'other')}")["points"][0]["test"]
    assert test["count"] == len(run.rows("test")) + 5
    assert test["classes"]["satire"]["recall"] == 0
    assert test["accuracy"] == pytest.approx(1 - 1 / test["count"])
