"""`evaluate` on a corpus that is not the run's own."""

import json
import re
import shlex
import shutil

import pytest
from runs import DEFAULT_SPLIT, train
from support import hearsay
from topics import corpus_of, stories_on_events


def relabelled(rows, **names):
    return [row | {"label": names[row["label"]]} for row in rows]


JANUARY = relabelled(stories_on_events(0, planted=1), true="non-rumor", false="rumor")
FEBRUARY = stories_on_events(1, planted=1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("january")
    return train(corpus_of(folder / "january", JANUARY), folder / "run", DEFAULT_SPLIT, config="linear").folder


def scores(run, corpus, *more):
    return json.loads(hearsay("evaluate", run, f"corpus={corpus}", "--json", *more).stdout)["points"][-1]["test"]


def test_stories_are_known_by_their_text_and_not_by_their_id(run, tmp_path):
    new = relabelled(FEBRUARY, true="Non Rumours", false="rumour")
    test = scores(run, corpus_of(tmp_path / "same-ids", new))
    assert (test["count"], list(test["classes"])) == (len(new), ["non-rumor", "rumor"])
    assert test["accuracy"] > 0.9
    copies = [row | {"id": "x" + row["id"], "text": row["text"].upper() + " http://t.co/x"} for row in JANUARY]
    assert scores(run / "model", corpus_of(tmp_path / "mixed", copies + new[:20]))["count"] == 20
    refusal = hearsay("evaluate", run, f"corpus={corpus_of(tmp_path / 'copies', copies)}", status=2).stderr
    assert f"learnt from the texts of all {len(copies)}" in refusal


def test_classes_that_do_not_match_are_refused_until_they_are_mapped(run, tmp_path):
    corpus = corpus_of(tmp_path / "february", FEBRUARY)
    refusal = hearsay("evaluate", run, f"corpus={corpus}", status=2).stderr
    assert "none of its classes (false, true) is one of the model's (non-rumor, rumor)" in refusal
    scores(run, corpus, *shlex.split(re.search("as in (.*)", refusal)[1]))
    theirs = scores(run, corpus, "split.merge={false: rumor, true: non-rumor}")
    ours = scores(run, corpus, "split.merge={rumor: false, non-rumor: true}")
    assert theirs["accuracy"] == ours["accuracy"] > 0.9


def test_it_says_when_the_runs_corpus_has_changed(tmp_path):
    corpus = corpus_of(tmp_path / "stories", JANUARY)
    run = train(corpus, tmp_path / "run", config="linear")
    assert "has changed" not in hearsay("evaluate", run.folder).stdout
    shutil.copy(corpus_of(tmp_path / "new", relabelled(FEBRUARY, true="non-rumor", false="rumor")), corpus)
    assert f"{corpus} has changed since the run read it" in hearsay("evaluate", run.folder).stdout
