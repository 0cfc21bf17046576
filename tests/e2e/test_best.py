"""The preset `best`: what it learns, what it must not know, and that it works like any other model."""

import random
from datetime import timedelta

import numpy as np
import pytest
from collection import LABELS, Collection
from jobs import SLOW, Job
from runs import read_csv, train
from support import hearsay

GIVEN = "split.kind=given"


def best(corpus, out, *overrides, ranks=None):
    return train(corpus, out, GIVEN, *overrides, config="best", ranks=ranks)


def eventful():
    """Events of one label each, with words of their own. Only a loose tempo carries over from event to event.

    The last ten events are new to the test set; the others have stories in every part.
    """
    made, dice = Collection(0), random.Random(1)
    for event in range(30):
        for number in range(12):
            part = "test" if event >= 20 or number < 3 else "validation" if number == 3 else "train"
            words = " ".join(f"{dice.choice('abcdef')}{event}x{event}" for _ in range(4))
            label = ["false", "true"][event % 2]
            story = made.add_story(text=f"{words} {made.sentence(3)}", label=label, event=f"e{event}", split=part)
            is_quick = (label == "false") == (dice.random() < 0.8)
            for _ in range(8):
                made.add_post(story, f"e{event}-{dice.randrange(20)}", dice.uniform(0, 10 if is_quick else 300))
            made.add_post(story, f"e{event}-late", 400)
    return made


def test_one_model_remembers_known_events_and_carries_tempo_over_to_new_ones(tmp_path):
    made = eventful()
    run = best(made.save(tmp_path / "tables"), tmp_path / "run")
    is_new = {story["id"]: int(story["event"][1:]) >= 20 for story in made.stories}
    right = [(is_new[row["id"]], row["label"] == row["predicted"]) for row in run.rows("test")]
    assert np.mean([hit for new, hit in right if not new]) > 0.95
    assert np.mean([hit for new, hit in right if new]) > 0.72
    assert run.metrics["test"]["accuracy"] > run.metrics["baselines"]["linear"]["test"]["accuracy"] + 0.05


@pytest.fixture(scope="module")
def original(small, tmp_path_factory):
    return best(small, tmp_path_factory.mktemp("best"))


def test_ids_dates_ratings_and_what_is_known_of_test_stories_change_no_bit(original, tmp_path):
    made = Collection()
    shifts = {story["id"]: timedelta(days=900 * LABELS.index(story["label"])) for story in made.stories}
    for post in made.posts:
        post |= {"time": post["time"] + shifts[post["story"]], "story": post["story"] + "0"}
    for story in made.stories:
        story |= {"time": story["time"] + shifts[story["id"]], "id": story["id"] + "0", "rating": len(story["label"])}
    for story in made.part("test"):
        story |= {"label": "true", "event": "e0"}
    run = best(made.save(tmp_path / "tables"), tmp_path / "run")
    assert run.probabilities().tobytes() == original.probabilities().tobytes()


def test_a_saved_model_repeats_its_run_on_a_corpus_of_two_stories(original, tmp_path):
    few = Collection()
    few.stories = few.part("test")[:2][::-1]
    few.posts = [post for post in few.posts if post["story"] in {story["id"] for story in few.stories}]
    hearsay("predict", original.folder, few.save(tmp_path / "tables"), "-o", tmp_path / "new.csv", "--explain", ranks=3)
    expected = {row["id"]: row for row in original.rows()}
    rows = read_csv(tmp_path / "new.csv")
    assert len(rows) == 2
    for row in rows:
        assert [float(row[f"p_{name}"]) for name in LABELS] == pytest.approx(
            [float(expected[row["id"]][f"p_{name}"]) for name in LABELS]
        )
        assert f"cue{LABELS.index(row['predicted'])}" in str(row)


def test_a_stop_and_another_number_of_ranks_change_no_bit(demo, tmp_path):
    whole = best(demo, tmp_path / "whole", *SLOW)
    Job(demo, tmp_path / "stopped", GIVEN, config="best").advance(1).stop()
    resumed = best(demo, tmp_path / "stopped", *SLOW, "threads=2", ranks=2)
    assert "resuming from" in resumed.done.stderr
    assert resumed.rows() == whole.rows()
    assert whole.metrics["test"]["accuracy"] > 0.9


def test_wrong_validation_labels_make_it_unsure_but_change_no_answer(original, tmp_path):
    made = Collection()
    for story in made.part("validation")[::2]:
        story["label"] = LABELS[LABELS.index(story["label"]) - 1]
    doubting = best(made.save(tmp_path / "tables"), tmp_path / "run").probabilities("test")
    assert (doubting.argmax(1) == original.probabilities("test").argmax(1)).all()
    assert doubting.max(1).mean() < 0.8 < 0.95 < original.probabilities("test").max(1).mean()


@pytest.mark.parametrize("overrides", [(), ("split.validation=0", "model.members=")])
def test_a_story_a_class_with_no_text_or_posts_on_more_ranks_than_stories(tmp_path, overrides):
    made = Collection(0)
    for label, part in [("a", "train"), ("b", "validation"), ("a", "test")]:
        made.add_story(text="", label=label, split=part, time=None)
    run = best(made.save(tmp_path / "tables"), tmp_path / "run", *overrides, ranks=3)
    assert run.probabilities("test").sum() == pytest.approx(1)


@pytest.mark.parametrize("split", [(GIVEN,), ("split.kind=event", "split.folds=5")], ids=["known", "new"])
def test_on_twitter16_it_beats_the_linear_model(data, tmp_path, split):
    corpus = tmp_path / "twitter16.h5"
    hearsay("import", "glan", data / "twitter16", "--events", data / "events/Twitter16_label_All.txt", "-o", corpus)
    scores = train(corpus, tmp_path / "run", *split, config="best").metrics
    assert scores["validation"]["loss"] < scores["baselines"]["linear"]["validation"]["loss"]
