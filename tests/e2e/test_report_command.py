"""`hearsay report`: comparing runs with each other and with other tools."""

import csv
import shutil
import tarfile

import numpy as np
import pytest
from collection import LABELS, Collection
from runs import BRIEF, Run, read_csv, train
from sklearn import metrics
from support import ROOT, hearsay

HEADLINES = ["accuracy", "macro_f1", "auc", "average_precision"]


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    collection = Collection(120)
    for story in collection.stories[::4]:
        story["label"] = collection.random.choice(LABELS)
    return collection.save(tmp_path_factory.mktemp("noisy") / "tables")


@pytest.fixture(scope="module")
def linear(noisy, tmp_path_factory):
    return train(noisy, tmp_path_factory.mktemp("runs") / "linear", "split.test=0.4", config="linear")


def compare(folder, *arguments):
    done = hearsay("report", *arguments, "-o", folder / "table.csv")
    return {
        row.pop("model"): {key: float(value or "nan") for key, value in row.items()}
        for row in read_csv(folder / "table.csv")
    }, done.stdout


def refusal(*arguments):
    return hearsay("report", *arguments, status=2).stderr


def write(path, rows, columns=None, **dialect):
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_seeds_are_grouped_and_paired_over_events(noisy, linear, tmp_path):
    weak = (*BRIEF, "split.kind=event", "split.test=0.4", "train.lr=1e-8")
    seeds = [train(noisy, tmp_path / f"weak-seed{seed}", *weak, f"seed={seed}") for seed in (9, 10)]
    table, shown = compare(tmp_path, linear.folder, *(run.folder for run in seeds))
    assert list(table) == ["linear", "weak", "baseline: largest class", "baseline: linear", "baseline: nearest in time"]
    for key in HEADLINES:
        scores = [run.metrics["test"][key] for run in seeds]
        assert [table["weak"][key], table["weak"][f"{key}_sd"]] == pytest.approx(
            [np.mean(scores), np.std(scores, ddof=1)]
        )
    gain = table["weak"]["accuracy"] - table["linear"]["accuracy"]
    assert table["weak"]["accuracy_gain_low"] < table["weak"]["accuracy_gain"] == pytest.approx(gain)
    assert gain < table["weak"]["accuracy_gain_high"] < 0 and table["weak"]["accuracy_p"] < 0.01
    assert f"over the {linear.metrics['test']['intervals']['units']} test events" in shown


def test_folds_that_ran_apart_equal_their_pooled_run(noisy, tmp_path):
    pooled = train(noisy, tmp_path / "pooled", "split.folds=2", config="linear")
    table, _ = compare(tmp_path, pooled.folder, *(f"apart={pooled.folder}/folds/{fold}" for fold in (0, 1)))
    assert [table["apart"][key] for key in HEADLINES] == pytest.approx(
        [pooled.metrics["test"][key] for key in HEADLINES]
    )
    assert [table["apart"][key] for key in ("runs", "accuracy_gain", "accuracy_p")] == [1, 0, 1]
    assert "Scores by fold" in (pooled.folder / "report.html").read_text()


def test_runs_on_other_stories_are_not_paired(noisy, linear, tmp_path):
    other = train(noisy, tmp_path / "other", "split.kind=given", config="linear")
    assert "cannot be paired, as their test stories differ" in refusal(linear.folder, other.folder)
    table, shown = compare(tmp_path, linear.folder, other.folder, "--unpaired")
    assert table["other"]["accuracy"] == other.metrics["test"]["accuracy"] and np.isnan(table["other"]["accuracy_p"])
    assert "not all tested on the same stories" in shown


def test_another_tools_file_is_read_as_people_save_it(linear, tmp_path):
    rows, columns = linear.rows(), [f"p_{name}" for name in LABELS]
    sheet = [
        {
            key.upper(): value.replace(".", ",") if key in columns else value.upper() if key != "id" else value
            for key, value in row.items()
        }
        for row in rows
    ]
    files = [
        write(tmp_path / "sheet.csv", sheet[::-1], delimiter=";"),
        write(tmp_path / "chances.tsv", rows, ["id", *columns[::-1]], delimiter="\t"),
        write(tmp_path / "answers.csv", linear.rows("test"), ["id", "predicted"]),
    ]
    table, _ = compare(tmp_path, linear.folder, *files)
    expected = [linear.metrics["test"][key] for key in HEADLINES]
    for name in ("sheet", "chances"):
        assert [table[name][key] for key in HEADLINES] == expected
    assert [table["answers"][key] for key in HEADLINES] == pytest.approx([*expected[:2], np.nan, np.nan], nan_ok=True)


def test_a_tools_own_answers_count_and_its_seeds_share_a_name(linear, tmp_path):
    rows = linear.rows("test")
    files = [write(tmp_path / f"{name}.csv", [row | {"predicted": name} for row in rows]) for name in LABELS[:2]]
    table, _ = compare(tmp_path, linear.folder, *(f"mine={file}" for file in files))
    scores = [
        metrics.f1_score([row["label"] for row in rows], [name] * len(rows), average="macro") for name in LABELS[:2]
    ]
    assert [table["mine"][key] for key in ("runs", "macro_f1", "auc")] == pytest.approx(
        [2, np.mean(scores), linear.metrics["test"]["auc"]]
    )


FAULTS = {
    "has no test row for 1 of": lambda rows: rows[1:],
    "tests 1 stories that the runs do not": lambda rows: [*rows, rows[0] | {"id": "stranger"}],
    "is on an earlier line too": lambda rows: [*rows, rows[0]],
    'mine.csv:2: predicted "2" is not one of the classes': lambda rows: [rows[0] | {"predicted": 2}, *rows[1:]],
    "is not a probability": lambda rows: [row | {"p_true": -3.5} for row in rows],
    "not to 1": lambda rows: [row | {"p_true": 1, "p_false": 1} for row in rows],
    'has the label "true" here': lambda rows: [row | {"label": "true"} for row in rows],
    'needs a column "predicted"': lambda rows: [{"id": row["id"], "guess": "true"} for row in rows],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_file_is_refused_with_its_cause(linear, tmp_path, cause):
    assert cause in refusal(linear.folder, write(tmp_path / "mine.csv", FAULTS[cause](linear.rows("test"))))


def test_bad_arguments_are_refused_and_nothing_is_lost(linear, tmp_path):
    assert "it is not a run's folder" in refusal(tmp_path)
    assert "must end in" in refusal(linear.folder, "-o", tmp_path / "table.pdf")
    assert "is an input" in refusal(linear.folder, "-o", linear.folder / "predictions.csv")
    damaged = shutil.copytree(linear.folder, tmp_path / "damaged")
    (damaged / "metrics.json").write_text("{")
    assert "metrics.json: is damaged" in refusal(damaged)


def test_tables_are_written_in_markdown_and_latex(linear, tmp_path):
    for name, row in {"table.md": r"| a\_b\|c ", "table.tex": r"a\_b\textbar{}c & 1 & "}.items():
        hearsay("report", f"a_b|c={linear.folder}", "-o", tmp_path / name)
        assert row in (tmp_path / name).read_text()


def test_released_runs_are_compared_and_shown_after_their_corpus_has_moved(tmp_path):
    with tarfile.open(ROOT / "tests" / "fixtures" / "b49d478.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    runs, corpus = [tmp_path / "glan", tmp_path / "mglan"], ("--corpus", tmp_path / "corpus.h5")
    table, shown = compare(tmp_path, *runs)
    assert table["mglan"]["auc"] == pytest.approx(Run(runs[1]).metrics["test"]["auc"], abs=1e-9)
    assert "There is no paired test" in shown
    assert 0 < compare(tmp_path, *runs, *corpus)[0]["mglan"]["accuracy_p"] <= 1
    hearsay("report", runs[1], *corpus, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Story embeddings" in page and " events." in page


def test_a_run_that_tests_nothing_has_a_page_but_cannot_be_compared(small, tmp_path):
    for validation, warning in {0.2: "Nothing was tested", 0: "so it has no scores"}.items():
        run = train(small, tmp_path / str(validation), *BRIEF, "split.test=0", f"split.validation={validation}")
        assert warning in (run.folder / "report.html").read_text()
    assert "tested no story" in refusal(run.folder)
