"""A run's folder, and the input that a run refuses."""

import json
import shutil

import h5py
import pytest
import yaml
from collection import LABELS, Collection
from runs import BRIEF, settings, shell, train
from support import hearsay

OWN = (*BRIEF, "seed=3", "model.filters=5", "model.windows=2,3", "cutoff=45m", "split.merge={unverified: open}")


@pytest.fixture(scope="module")
def run(small, tmp_path_factory):
    return train(small, tmp_path_factory.mktemp("run"), *OWN)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_holds_every_promised_file(run):
    classes = sorted([*LABELS[:2], "open"])
    assert list(run.rows()[0]) == ["id", "split", "label", "predicted", *(f"p_{name}" for name in classes)]
    assert run.parts() == {story["id"]: story["split"] for story in Collection().stories}
    assert {"validation", "test", "timing", "version", "commit", "corpus_checksum"} <= set(run.metrics)
    assert [json.loads(line)["epoch"] for line in (run.folder / "log.jsonl").read_text().splitlines()] == [1, 2]
    assert list(run.vectors()) == list(run.parts())
    assert run.vectors("user")["fan0-0"].any()
    with h5py.File(run.folder / "embeddings.h5") as file:
        assert file.attrs["walk_steps"] == run.metrics["timing"]["walk_steps"] > 0
    assert (run.folder / "model" / "config.yaml").read_text() == (run.folder / "config.yaml").read_text()
    assert not (run.folder / "prepared").exists()
    assert f"accuracy {run.metrics['test']['accuracy']:.3f}" in run.done.stdout


def test_its_config_repeats_it_bit_for_bit(run, tmp_path):
    config = yaml.safe_load((run.folder / "config.yaml").read_text())
    assert (config["seed"], config["model"]["filters"], config["model"]["windows"]) == (3, 5, [2, 3])
    again = train(None, tmp_path, config=run.folder / "config.yaml")
    for name in ("predictions.csv", "embeddings.h5", "split.csv"):
        assert (again.folder / name).read_bytes() == (run.folder / name).read_bytes()


def test_the_same_run_is_found_finished_wherever_its_corpus_lies(run, small, tmp_path):
    before = contents(run.folder)
    again = train(shutil.copy(small, tmp_path), run.folder, *OWN, "threads=2", "checkpoint.every=1s", ranks=2)
    assert "already finished" in again.done.stderr
    assert again.done.stdout == run.done.stdout
    assert contents(run.folder) == before


@pytest.mark.parametrize("change", ["seed=4", "model.dropout=0.123", "corpus", "command"])
def test_a_different_run_is_refused(run, small, demo, change):
    before = contents(run.folder)
    words = settings(demo if change == "corpus" else small, run.folder, *OWN, *([change] if "=" in change else []))
    done = hearsay("embed" if change == "command" else "train", *words, status=2)
    assert f"holds a different run: {change.split('=')[0]} is" in done.stderr
    assert contents(run.folder) == before


def test_a_folder_of_someones_own_files_is_left_alone(small, tmp_path):
    (tmp_path / "predictions.csv").write_text("mine")
    assert "would be overwritten" in hearsay("train", *settings(small, tmp_path), status=2).stderr
    assert contents(tmp_path) == {tmp_path / "predictions.csv": b"mine"}


BAD_INPUT = {
    "missing corpus": ("corpus={}/absent.h5", "absent.h5"),
    "truncated corpus": ("corpus={}/truncated.h5", "truncated.h5"),
    "unknown key": ("train.epoch=3", 'unknown key "train.epoch" (did you mean "train.epochs"?)'),
    "bad value": ("train.batch=0", "train.batch: expected a whole number"),
    "bad date": ("split.at=03/04/2020", "split.at"),
    # Only the first rank reads this file.
    "damaged vectors": ("text.vectors={}/vectors.txt", "vectors.txt:2"),
}


@pytest.mark.parametrize("case", BAD_INPUT)
def test_bad_input_ends_every_rank_with_status_2_and_one_message(case, small, tmp_path):
    (tmp_path / "truncated.h5").write_bytes(small.read_bytes()[: small.stat().st_size // 2])
    (tmp_path / "vectors.txt").write_text("word0 1 2\nword1 1\n")
    override, cause = BAD_INPUT[case]
    words = settings(small, tmp_path / "run", override.format(tmp_path))
    done = shell("""launch -n 3 bash -c '"$@"; echo $?' rank "$build/hearsay" train "$@" """, *words)
    assert done.stdout.split() == ["2", "2", "2"], done.stderr
    [message] = [line for line in done.stderr.splitlines() if line.startswith("hearsay:")]
    assert cause in message
    assert done.stderr.endswith(message + "\n")
    assert not (tmp_path / "run").exists()
