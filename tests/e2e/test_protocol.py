"""The default score is the true one, and says what it measures."""

import json
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from collection import Collection
from runs import DEFAULT_SPLIT, Run, embed, read_csv, settings, train
from support import hearsay
from topics import corpus_of, stories_on_events, without, word

TINY = ("train.epochs=3", "model.word_dimensions=16")
NETWORK = (*TINY, "model.filters=8", "model.graph_width=8", "embed.dimensions=8", "train.lr=0.01")
MODELS = {"linear": (), "best": (), "glan": NETWORK, "mglan": NETWORK, "somps": (*TINY, "train.min_epochs=1")}


def by_default(corpus, out, *overrides, config="linear"):
    return train(corpus, out, DEFAULT_SPLIT, *overrides, config=config)


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("named") / "stories", stories_on_events(0, planted=0.7))


@pytest.fixture(scope="module")
def pooled(named):
    return by_default(named, named.parent / "run")


def test_five_folds_test_every_story_once_and_a_final_fit_learns_from_all(pooled, named, tmp_path):
    rows = read_csv(pooled.folder / "split.csv")
    assert sorted(row["id"] for row in pooled.rows("test")) == sorted(row["id"] for row in rows)
    assert {row["split"] for row in rows} == {"train"}
    for fold in range(5):
        tested = {row["id"] for row in Run(pooled.folder / f"folds/{fold}").rows("test")}
        assert tested == {row["id"] for row in rows if row["fold"] == str(fold)}
    hearsay("predict", pooled.folder / "model", named, "-o", tmp_path / "labels.csv")
    truth = {row["id"]: row["label"] for row in pooled.rows()}
    assert all(truth[row["id"]] == row["predicted"] for row in read_csv(tmp_path / "labels.csv"))


def test_a_networks_final_fit_takes_the_folds_median_epochs(demo, tmp_path):
    run = by_default(demo, tmp_path, "train.epochs=3", "embed.epochs=1", "split.folds=3", config="demo")
    epochs = [Run(tmp_path / f"folds/{fold}").metrics["best_epoch"] for fold in range(3)]
    assert run.metrics["final_fit"]["epochs"] == np.median(epochs) == len(run.metrics["timing"]["epoch_seconds"])
    assert list(run.vectors()) == list(run.parts())


def test_the_saved_config_and_the_saved_split_each_repeat_the_folds(pooled, named, tmp_path):
    again = train(None, tmp_path / "again", config=pooled.folder / "config.yaml")
    assert again.rows() == pooled.rows()
    listed = train(named, tmp_path / "listed", f"split.file={pooled.folder / 'split.csv'}", config="linear")
    assert read_csv(listed.folder / "split.csv") == read_csv(pooled.folder / "split.csv")


def test_results_by_event_carry_names_and_their_mean(pooled, named):
    right = {row["id"]: row["label"] == row["predicted"] for row in pooled.rows("test")}
    expected = {}
    for row in read_csv(named.with_suffix(".csv")):
        expected.setdefault(row["event"], []).append(right[row["id"]])
    expected = {name: np.mean(hits) for name, hits in expected.items()}
    test = pooled.metrics["test"]
    assert {event["name"]: event["accuracy"] for event in test["events"]} == pytest.approx(expected)
    assert test["event_mean"]["accuracy"] == pytest.approx(np.mean(list(expected.values())))
    assert (
        f"mean of the 30 events, each counted once: accuracy {test['event_mean']['accuracy']:.3f}" in pooled.done.stdout
    )


def test_a_planted_gain_over_30_events_is_found(pooled):
    gain = pooled.metrics["baselines"]["largest_class"]["test"]["model_gain"]["accuracy"]
    assert gain["gain"] > 0.15 and gain["p"] < 0.01


def test_a_leaking_protocol_says_so(named, tmp_path):
    run = train(named, tmp_path, *NETWORK, "split.kind=random", "graph.scope=all", config="glan")
    events = {row["id"]: row["event"] for row in read_csv(named.with_suffix(".csv"))}
    known = {events[story] for story, part in run.parts().items() if part == "train"}
    share = np.mean([events[row["id"]] in known for row in run.rows("test")])
    protocol = run.metrics["protocol"]
    assert (protocol["test_event_in_training"], protocol["graph_saw_test_stories"]) == (pytest.approx(share), True)
    for text in (run.done.stdout, (tmp_path / "report.html").read_text()):
        assert (
            f"{share:.0%} have their event in training" in text
            and "The graph saw them. That is a leak" in text.replace("\n", " ")
        )


def test_a_split_column_that_is_set_aside_is_named(tmp_path):
    rows = [row | {"split": "test" if i % 4 == 0 else "train"} for i, row in enumerate(stories_on_events(1))]
    corpus = corpus_of(tmp_path / "stories", rows)
    assert "own split was set aside; split.kind=given" in by_default(corpus, tmp_path / "default").done.stdout
    assert "set aside" not in by_default(corpus, tmp_path / "given", "split.kind=given").done.stdout


def test_inferred_groups_are_called_so_and_admit_a_lack_of_times(tmp_path):
    run = by_default(corpus_of(tmp_path / "stories", without(stories_on_events(2), "event", "time")), tmp_path / "run")
    assert "they have no times" in run.done.stdout
    assert run.metrics["test"]["intervals"]["over"] == "inferred groups"
    assert all(event["name"].startswith("inferred group") for event in run.metrics["test"]["events"])
    assert not re.search(r"\d events", run.done.stdout + (run.folder / "report.html").read_text())


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("removed", [(), ("event",)], ids=["named", "inferred"])
def test_labels_that_are_random_by_event_score_at_chance(model, removed, tmp_path):
    corpus = corpus_of(tmp_path / "stories", without(stories_on_events(3, events=100, sizes=(4, 6)), *removed))
    run = by_default(corpus, tmp_path / "run", *MODELS[model], config=model)
    # Over 100 events the standard error is 0.05, and a split that leaks scores about 1.
    assert run.metrics["test"]["accuracy"] == pytest.approx(0.5, abs=0.13)


@pytest.mark.parametrize(("corpora", "most"), [(16, 2), pytest.param(200, 14, marks=pytest.mark.full)])
def test_the_paired_test_seldom_finds_a_gain_that_is_not_there(corpora, most, tmp_path, record_property):
    def finds_gain(seed):
        rows = without(stories_on_events(100 + seed, events=(8, 15, 30, 30)[seed % 4]), *["event"] * (seed % 8 < 4))
        run = by_default(corpus_of(tmp_path / f"{seed}", rows), tmp_path / f"run{seed}")
        shutil.rmtree(run.folder)
        gain = run.metrics["baselines"]["largest_class"]["test"]["model_gain"]["accuracy"]
        return gain["gain"] > 0 and gain["p"] < 0.05

    with ThreadPoolExecutor(2) as pool:
        found = sum(pool.map(finds_gain, range(corpora)))
    record_property("found", found)
    assert found <= most


def test_a_constant_answer_has_an_auc_of_a_half_and_five_events_prove_nothing(tmp_path):
    draw = random.Random(0)
    rows = [
        {"id": f"{event}-{i}", "text": f"{word(draw)} is {label}", "label": label, "event": f"e{event}"}
        for event, share in enumerate([4, 12, 20, 28, 36])
        for i, label in enumerate(["true"] * share + ["false"] * (40 - share))
    ]
    corpus = corpus_of(tmp_path / "stories", rows)
    run = by_default(corpus, tmp_path / "run")
    largest = run.metrics["baselines"]["largest_class"]["test"]
    assert (largest["auc"], largest["model_gain"]["accuracy"]["p"]) == (0.5, 0.0625)
    assert [fold["event"] for fold in run.metrics["folds"]] == [f"e{event}" for event in range(5)]
    assert "the least possible p is 0.0625" in (run.folder / "report.html").read_text()

    others = [by_default(corpus, tmp_path / f"cost{cost}", f"model.cost={cost}").folder for cost in (1e-6, 2e-6)]
    shown = hearsay("report", run.folder, *others, "-o", tmp_path / "table.csv").stdout
    assert "corrected for 2 comparisons" in shown and "least possible p is 0.0625" in shown
    table = read_csv(tmp_path / "table.csv")
    assert float(table[0]["auc"]) == pytest.approx(run.metrics["test"]["auc"])
    lower = min(table[1:3], key=lambda row: float(row["accuracy_p_uncorrected"]))
    assert float(lower["accuracy_p"]) == min(1, 2 * float(lower["accuracy_p_uncorrected"]))


def test_dates_are_blamed_only_if_they_beat_the_largest_class(tmp_path):
    rows = stories_on_events(4, events=60)
    assert "Check whether dates" not in by_default(corpus_of(tmp_path / "random", rows), tmp_path / "a").done.stdout
    dated = [row | {"label": str(row["time"] < "2021")} for row in rows]
    assert "Check whether dates" in by_default(corpus_of(tmp_path / "dated", dated), tmp_path / "b").done.stdout


@pytest.mark.parametrize(("change", "cause"), [({"event": "e"}, 'the event "e"'), ({"text": "a b"}, "the same text")])
def test_with_one_event_the_advice_works(change, cause, tmp_path):
    corpus = corpus_of(tmp_path / "stories", [row | change for row in without(stories_on_events(5), "event")])
    refusal = hearsay("train", "linear", f"corpus={corpus}", f"out={tmp_path / 'run'}", status=2).stderr
    assert "nothing can be held out by event" in refusal and cause in refusal
    hearsay("train", "linear", f"corpus={corpus}", f"out={tmp_path / 'run'}", *re.findall(r"split\.\w+=\w+", refusal))


def test_a_run_without_its_model_gets_advice_that_works(named, tmp_path):
    run = train(named, tmp_path / "run", config="linear")
    shutil.rmtree(run.folder / "model")
    [advice] = re.findall("`hearsay (.*)`", hearsay("predict", run.folder, named, status=2).stderr)
    hearsay(*advice.split(), cwd=tmp_path)
    hearsay("predict", tmp_path / "NEW", named)


@pytest.mark.parametrize("model", ["linear", pytest.param("best", marks=pytest.mark.full)])
def test_no_training_story_is_dropped(model, tmp_path):
    draw = random.Random(0)
    words = [word(draw) for _ in range(20_000)]
    # Each word is in three stories, so a test story can be known only if its few twins are fitted.
    rows = [{"id": i, "text": words[i % 20_000], "label": i % 2} for i in range(60_000)]
    run = train(corpus_of(tmp_path / "stories", rows), tmp_path / "run", "split.kind=random", config=model)
    assert min(run.metrics["test"]["accuracy"], run.metrics["baselines"]["linear"]["test"]["accuracy"]) > 0.93


def test_embed_takes_every_story_unless_it_is_given_a_split(demo, tmp_path):
    def steps(name, *overrides, config="demo"):
        words = settings(demo, tmp_path / name, DEFAULT_SPLIT, "embed.epochs=1", *overrides, config=config)
        hearsay("embed", *words)
        return json.loads((tmp_path / name / "metrics.json").read_text())["timing"]["walk_steps"]

    whole = embed(demo, tmp_path / "all", "embed.epochs=1", "graph.scope=all").metrics["timing"]["walk_steps"]
    assert steps("default") == whole == steps("again", config=tmp_path / "default/config.yaml")
    assert steps("event", "split.kind=event") == steps("repeated", config=tmp_path / "event/config.yaml") < whole


def test_a_test_set_of_one_class_is_said_to_show_little(tmp_path):
    collection = Collection()
    for story in collection.stories[-15:]:
        story["label"] = "true"
    corpus = collection.save(tmp_path / "tables")
    run = train(corpus, tmp_path / "time", "split.kind=time", config="linear")
    assert {row["label"] for row in run.rows("test")} == {"true"}
    page = (run.folder / "report.html").read_text()
    for text in (run.done.stdout, page, hearsay("evaluate", run.folder).stdout):
        assert "Every test story has the label" in text
    assert "Every test story" not in train(corpus, tmp_path / "given", "split.kind=given", config="linear").done.stdout
