"""Every version opens what earlier ones wrote. tests/fixtures/make says how the archives were made."""

import json
import re
import statistics
import tarfile

import pytest
import yaml
from runs import Run, read_csv
from support import ROOT, hearsay

ARCHIVES = {path.name.removesuffix(".tar.xz"): path for path in sorted(ROOT.glob("tests/fixtures/*.tar.xz"))}
RELEASED, SECOND = "b49d478", "f8c2baa"


def finished_runs():
    for name, path in ARCHIVES.items():
        with tarfile.open(path) as archive:
            yield from [(name, run) for run in re.findall(r"^(\S+)/model$", "\n".join(archive.getnames()), re.M)]


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixtures")
    for name, path in ARCHIVES.items():
        with tarfile.open(path) as archive:
            archive.extractall(folder / name, filter="data")
    return folder


def train_again(folder, run, ranks=None):
    words = [folder / run / "config.yaml", f"corpus={folder}/corpus.h5", f"out={folder / run}"]
    return hearsay("train", *words, ranks=ranks)


def probabilities(rows):
    return {(row["id"], key): float(value) for row in rows for key, value in row.items() if key.startswith("p_")}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_corpus_holds_what_it_held(kept, name):
    then = json.loads((kept / name / "inspect.json").read_text())
    now = json.loads(hearsay("inspect", kept / name / "corpus.h5", "--json").stdout)
    del then["warnings"]
    assert {key: now[key] for key in then} == then


@pytest.mark.parametrize(("name", "run"), list(finished_runs()))
def test_a_finished_run_is_still_finished(kept, name, run):
    before = Run(kept / name / run).metrics
    assert "already finished" in train_again(kept / name, run).stderr
    assert Run(kept / name / run).metrics == before


@pytest.mark.parametrize(("name", "run"), list(finished_runs()))
def test_a_model_predicts_what_it_predicted(kept, name, run, tmp_path):
    hearsay("predict", kept / name / run, kept / name / "corpus.h5", "-o", tmp_path / "labels.csv")
    then, now = probabilities(Run(kept / name / run).rows()), probabilities(read_csv(tmp_path / "labels.csv"))
    errors = [abs(now[key] - then[key]) for key in then]
    if run == "twin":
        # Its graph held every story, and predict folds each in as a new one.
        assert statistics.median(errors) < 0.02
    else:
        # The release drew the negatives of MGLAN's fold-in rank by rank, which gave another sample.
        assert max(errors) < (0.01 if run == "mglan" else 1e-4)


def test_an_unfinished_run_ends_as_its_twin_did(kept):
    folder = kept / RELEASED
    log = train_again(folder, "unfinished", ranks=2).stderr
    assert "resuming from" in log and "epoch 1:" not in log
    resumed, twin = Run(folder / "unfinished"), Run(folder / "twin")
    assert resumed.parts() == twin.parts()
    assert probabilities(resumed.rows()) == pytest.approx(probabilities(twin.rows()), abs=0.01)


def test_unfinished_folds_keep_those_that_were_run_and_test_every_story_once(kept):
    folder = kept / SECOND
    words = "train", "linear", "split.folds=3", f"corpus={folder}/corpus.h5", f"out={folder}/unfinished-folds"
    assert "keeps them" in hearsay(*words).stderr
    resumed, twin = Run(folder / "unfinished-folds"), Run(folder / "folds")
    assert [row["id"] for row in resumed.rows("test")] == [row["id"] for row in twin.rows("test")]
    assert resumed.metrics["test"]["accuracy"] == pytest.approx(twin.metrics["test"]["accuracy"], abs=0.03)


def test_an_older_run_is_evaluated_on_its_own_test_stories(kept):
    folder = kept / SECOND
    curve = hearsay("evaluate", folder / "folds", f"corpus={folder}/corpus.h5", "--cutoffs", "3650d", "--json")
    late, own = (point["test"] for point in json.loads(curve.stdout)["points"])
    assert late["confusion"] == own["confusion"]


def test_an_older_config_keeps_its_protocol_and_its_method(kept, tmp_path):
    config = yaml.safe_load((kept / SECOND / "linear/config.yaml").read_text())
    config["split"]["kind"] = "time"
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    hearsay("train", tmp_path / "config.yaml", f"corpus={kept / SECOND}/corpus.h5", f"out={tmp_path}/run")
    assert Run(tmp_path / "run").metrics["protocol"]["description"] == "one hold-out, by time within each class"
    assert yaml.safe_load((tmp_path / "run/config.yaml").read_text())["model"]["max_stories"] == 20000
