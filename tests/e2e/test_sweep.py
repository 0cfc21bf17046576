"""Grids, their results, and halving."""

import json
import re
import statistics

import pytest
from runs import Run, train
from support import ROOT, hearsay
from sweeps import Sweep

GRID = {"train.lr": [0.0001, 0.005], "model.windows": [[1], [2, 3]], "seed": [0, 1]}


@pytest.fixture(scope="module")
def swept(small, tmp_path_factory):
    return Sweep(tmp_path_factory.mktemp("swept"), small, GRID).run(ranks=2)


def listed(*words):
    """The settings of each trial in a dry run, by its name."""
    lines = re.findall(r"^(\w{16})  \w+ +(.*)  \(", hearsay(*words, "--dry-run").stdout, re.MULTILINE)
    return {name: dict(re.findall(r"(\S+)=(\S+)", settings)) for name, settings in lines}


def test_candidates_are_ranked_on_validation_and_only_the_winner_is_tested(swept):
    rows = swept.rows()
    assert [row["rank"] for row in rows] == ["1", "2", "3", "4"]
    for row in rows:
        scores = [Run(trial).metrics["validation"]["macro_f1"] for trial in swept.trials(row)]
        assert len(scores) == 2
        assert float(row["validation_macro_f1"]) == pytest.approx(statistics.mean(scores), abs=1e-6)
        assert float(row["validation_macro_f1_sd"]) == pytest.approx(statistics.stdev(scores), abs=1e-6)
    means = [float(row["validation_macro_f1"]) for row in rows]
    assert means == sorted(means, reverse=True) and means[0] > means[-1]
    tested = statistics.mean(Run(trial).metrics["test"]["accuracy"] for trial in swept.trials(rows[0]))
    assert float(rows[0]["test_accuracy"]) == pytest.approx(tested, abs=1e-6)
    assert [row["test_accuracy"] for row in rows[1:]] == [""] * 3
    assert f"train.lr={rows[0]['train.lr']}" in swept.done.stdout


def test_the_best_config_repeats_the_winner(swept, tmp_path):
    alone = train(None, tmp_path / "alone", config=swept.folder / "best.yaml")
    assert alone.rows() == Run(swept.trials(swept.rows()[0])[0]).rows()


def test_the_report_shows_each_settings_effect(swept, tmp_path):
    page = (swept.folder / "report.html").read_text()
    assert page.count("<svg") >= 2 and "model.windows" in page and "Winners" in page
    hearsay("report", swept.folder, "-o", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text() == page


def test_groups_share_work_and_trials_write_small_files(swept):
    assert swept.made() == {"vocabulary": 1, "records": 1, "embedding": 2, "baselines": 1}
    assert set(swept.begun().values()) == {1}
    for trial in swept.folder.glob("trials/*"):
        assert {file.name for file in trial.iterdir()} == {
            "config.yaml",
            "metrics.json",
            "predictions.csv",
            "log.jsonl",
        }


def test_a_new_value_runs_only_its_trials_and_keep_adds_files(small, tmp_path):
    before = Sweep(tmp_path, small, {"model.dropout": [0.2]}).run().finished()
    sweep = Sweep(tmp_path, small, {"model.dropout": [0.1, "2e-1"], "model.filters": [16]})
    sweep.run("sweep.keep=model,embeddings")
    assert list(sweep.begun().values()) == [1, 1] and set(sweep.made().values()) == {1}
    new = sweep.folder / "trials" / (sweep.finished() - before).pop()
    assert (new / "embeddings.h5").exists()
    hearsay("predict", new, small, "-o", tmp_path / "predicted.csv")


def test_failed_trials_are_recorded_and_the_rest_go_on(small, tmp_path):
    nan, bad, absent = {"train.lr": 1e30}, {"model.dropout": 7}, {"text.vectors": "absent.txt"}
    # Its first tensor alone takes 3 TB.
    huge = {"model.word_dimensions": 4096, "model.filters": 4096, "model.windows": [[50] * 1000]}
    sweep = Sweep(tmp_path, small, [nan, bad, absent, huge, {"seed": 1}], sweep={"ranks": 2}).run(ranks=2)
    assert [row["status"] for row in sweep.rows()] == ["finished"] + ["failed"] * 4
    for row, reason in zip(sweep.rows()[1:], ["NaN", "model.dropout", "absent.txt", "memory"], strict=True):
        assert reason in row["reason"]
    assert set(sweep.run().begun().values()) == {1}
    assert sorted(sweep.run("--retry").begun().values()) == [1, 2, 2, 2, 2]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"train.lrr": [0.1]}, 'grid.yaml:1: unknown key "train.lrr" (did you mean "train.lr"?)'),
        ({"train.batch": [0, -1]}, "grid.yaml:1: train.batch: expected a whole number"),
    ],
)
def test_a_grid_with_nothing_to_run_is_refused_at_once(small, tmp_path, grid, message):
    sweep = Sweep(tmp_path, small, grid).run(status=2)
    assert message in sweep.done.stderr and not sweep.folder.exists()


def test_someone_elses_folder_is_refused(small, tmp_path):
    sweep = Sweep(tmp_path, small, GRID)
    sweep.folder.mkdir()
    (sweep.folder / "best.yaml").write_text("mine")
    assert "is not a sweep's folder" in sweep.run(status=2).done.stderr
    assert (sweep.folder / "best.yaml").read_text() == "mine"


def test_a_dry_run_lists_trials_and_what_they_share(small, tmp_path, swept):
    sweep = Sweep(tmp_path, small, GRID)
    assert set(listed(*sweep.words())) == swept.finished()
    assert "baselines 1, embedding 2, records 1, vocabulary 1" in sweep.run("--dry-run").done.stdout
    assert not sweep.folder.exists()


@pytest.mark.parametrize("name", [file.stem for file in sorted(ROOT.glob("configs/grids/*.yaml"))])
def test_the_built_in_grids_are_sound(small, tmp_path, name):
    listing = hearsay("sweep", name, f"corpus={small}", "--dry-run", cwd=tmp_path).stdout
    assert listing.count("  new  ") >= 10 and "failed" not in listing


def test_each_corpus_has_a_winner_and_each_model_takes_its_own_keys(small, demo, tmp_path):
    grid = {"model.kind": ["glan", "linear"], "model.cost": [0.1, 1], "split.fold": [0, 1]}
    sweep = Sweep(tmp_path, small, grid, **{"split.kind": "random", "split.folds": 2, "train.epochs": 1})
    rows = sweep.run(f"grid.corpus=[{small},{demo}]").rows()
    assert [(row["corpus"], row["rank"]) for row in rows] == [(str(c), r) for c in (small, demo) for r in "123"]
    assert [bool(row["test_accuracy"]) for row in rows] == [True, False, False] * 2
    kinds = {(row["model.kind"], row["model.cost"], row["count"]) for row in rows}
    assert kinds == {("glan", "", "2"), ("linear", "0.1", "2"), ("linear", "1", "2")}


@pytest.mark.parametrize(
    "more",
    [{"embed.coupling": "finetune"}, pytest.param({"split.kind": "random", "split.folds": 2}, marks=pytest.mark.full)],
)
def test_halving_resumes_survivors_as_if_they_had_never_paused(small, tmp_path, more):
    grid = [{"train.lr": [1e-6, 1e-5, 1e-4, 0.003, 0.005]}, {"model.kind": "linear"}]
    settings = more | {"train.epochs": 5}
    full = Sweep(tmp_path / "full", small, grid, **settings).run()
    halved = Sweep(tmp_path / "halved", small, grid, sweep={"halving": 2}, **settings).run(ranks=2)
    # The linear model has no epochs, and takes no place from the others.
    assert sorted(row["stopped_after"] for row in halved.rows()) == ["", "", "1", "1", "2", "4"]
    assert len(halved.finished()) == 2 and halved.predictions().items() <= full.predictions().items()
    epochs = sum(halved.logged(r"^epoch \d+: loss").values())
    assert epochs == (1 + 1 + 2 + 4 + 5) * more.get("split.folds", 1)
    assert not list(halved.folder.rglob("checkpoints")) and not list(halved.folder.rglob("probabilities"))
    for row in halved.rows():
        if row["stopped_after"] == "1" and "split.folds" not in more:
            first = json.loads((halved.trials(row)[0] / "log.jsonl").read_text())["validation"]["macro_f1"]
            assert float(row["validation_macro_f1"]) == pytest.approx(first, abs=1e-6)
    begun = halved.begun()
    assert halved.run().begun() == begun
    assert halved.run("sweep.halving=none").predictions() == full.predictions()
