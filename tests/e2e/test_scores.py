"""A run's scores against scikit-learn's, its summary, and its TensorBoard files."""

import json
import subprocess
import sys

import numpy as np
import pytest
from collection import LABELS, Collection
from runs import BRIEF, train
from sklearn import metrics
from sklearn.calibration import calibration_curve


@pytest.fixture(scope="module")
def tied(tmp_path_factory):
    """Few distinct stories, so many tie. The class `unseen` is only tested, and `untested` only trained on."""
    folder, collection = tmp_path_factory.mktemp("tied"), Collection(0)
    for number in range(450):
        part, cue = ["train", "validation", "test"][number % 3], collection.random.randrange(9)
        label = collection.random.choice(
            [LABELS[cue % 3]] * cue + [*LABELS, "unseen" if part == "test" else "untested"]
        )
        collection.add_story(text=f"cue{cue} and kind{cue % 3}", label=label, split=part)
    return train(collection.save(folder / "tables"), folder / "run", "split.kind=given", config="linear")


def precision_at(depth, inside, chances):
    """The mean over every order of the tied stories."""
    return np.mean([inside[chances == chance].mean() for chance in np.sort(chances)[::-1][:depth]])


@pytest.mark.parametrize("part", ["validation", "test"])
def test_scores_are_scikit_learns_with_ties_and_an_absent_class(tied, part):
    ours, classes, chances = tied.metrics[part], tied.classes(), tied.probabilities(part)
    labels, answers = (np.array([row[key] for row in tied.rows(part)]) for key in ("label", "predicted"))
    assert len(np.unique(chances, axis=0)) <= 9 and len(set(labels)) < len(classes)
    by_class = metrics.precision_recall_fscore_support(labels, answers, labels=classes, zero_division=0)
    ranked = []
    for name, column, *figures in zip(classes, chances.T, *by_class, strict=True):
        inside, own = labels == name, dict(ours["classes"][name])
        expected = dict(
            zip(["precision", "recall", "f1", "count"], figures, strict=True), auc=None, average_precision=None
        )
        if inside.any():
            ranked.append([metrics.roc_auc_score(inside, column), metrics.average_precision_score(inside, column)])
            expected["auc"], expected["average_precision"] = ranked[-1]
        assert own.pop("precision_at") == pytest.approx(
            {str(k): precision_at(k, inside, column) for k in (10, 50, 100)}, abs=1e-9
        )
        assert own == pytest.approx(expected, abs=1e-9)

    right, confidence = labels == answers, chances.max(axis=1)
    curve = np.array(calibration_curve(right, confidence, n_bins=10))
    bins = np.array([[own[key] for own in ours["calibration"]] for key in ("accuracy", "confidence", "count")])
    assert bins[:2] == pytest.approx(curve, abs=1e-9)
    numbers = [classes.index(label) for label in labels]
    expected = {
        "accuracy": metrics.accuracy_score(labels, answers),
        "macro_f1": metrics.f1_score(labels, answers, average="macro"),
        "auc": np.mean(ranked, axis=0)[0],
        "average_precision": np.mean(ranked, axis=0)[1],
        "brier": metrics.brier_score_loss(numbers, chances, labels=range(len(classes)), scale_by_half=False),
        "calibration_error": np.average(np.abs(curve[0] - curve[1]), weights=bins[2]),
    }
    assert {key: ours[key] for key in expected} == pytest.approx(expected, abs=1e-9)
    assert ours["confusion"] == metrics.confusion_matrix(labels, answers, labels=classes).tolist()


def test_intervals_are_over_stories_unless_the_split_is_by_event(tied, small, tmp_path):
    test = tied.metrics["test"]
    assert (test["intervals"]["over"], test["intervals"]["units"]) == ("stories", 150)
    half = 1.96 * np.sqrt(test["accuracy"] * (1 - test["accuracy"]) / 150)
    assert test["intervals"]["accuracy"] == pytest.approx([test["accuracy"] - half, test["accuracy"] + half], abs=0.015)
    pooled = train(small, tmp_path, "split.folds=3", config="linear")
    assert [pooled.metrics["test"]["intervals"][key] for key in ("over", "units")] == ["events", 20]
    assert "95% intervals over 20 events" in pooled.done.stdout
    assert [path.parent for path in tmp_path.rglob("report.html")] == [tmp_path]


def test_the_summary_says_when_a_baseline_wins(small, tmp_path):
    beaten = train(small, tmp_path / "beaten", *BRIEF, "train.lr=1e-8")
    ours, theirs = beaten.metrics["test"]["accuracy"], beaten.metrics["baselines"]["linear"]["test"]
    assert f'"linear" beats this model on the test stories: accuracy 1.000 against {ours:.3f}' in beaten.done.stdout
    assert theirs["model_gain"]["accuracy"]["gain"] == pytest.approx(ours - 1)
    equal = train(small, tmp_path / "equal", "split.kind=given", config="linear").done.stdout
    assert "beats" not in equal
    assert "  largest class    accuracy 0.333" in equal


def test_tensorboard_reads_every_epoch_and_the_final_scores(small, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = train(small, tmp_path, *BRIEF, "train.epochs=3", ranks=2)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    log = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert [event.step for event in events.Scalars("train/loss")] == [1, 2, 3]
    assert [event.value for event in events.Scalars("validation/loss")] == pytest.approx(
        [epoch["validation"]["loss"] for epoch in log]
    )
    assert [event.value for event in events.Scalars("final/test_auc")] == pytest.approx([run.metrics["test"]["auc"]])
    words = [sys.executable, "-m", "tensorboard.main", "--inspect", "--logdir", tmp_path]
    assert "validation/macro_f1" in subprocess.run(words, capture_output=True, text=True, check=True).stdout
