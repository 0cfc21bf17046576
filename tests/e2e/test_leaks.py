"""What a model must not know changes none of its predictions."""

import numpy as np
import pytest
from collection import LABELS, Collection
from runs import BRIEF, embed, train

SETUPS = {
    "default": (),
    "transductive": ("graph.scope=all", "embed.coupling=finetune", "train.balanced=true", "graph.min_user_degree=2"),
    "glan": ("model.kind=glan",),
    "somps": (),
}


@pytest.fixture(scope="module")
def society(tmp_path_factory):
    return Collection().add_society().save(tmp_path_factory.mktemp("society") / "tables")


@pytest.fixture(scope="module")
def relabelled(tmp_path_factory):
    made = Collection().add_society()
    for number, story in enumerate(made.part("test")):
        story["label"] = ["another", "true"][number % 2]
        story["rating"] = 5
    return made.save(tmp_path_factory.mktemp("relabelled") / "tables")


@pytest.fixture(scope="module")
def prolonged(tmp_path_factory):
    """The late posts come first in the file, so their users take the first rows."""
    made = Collection().add_society()
    early, made.posts = made.posts, []
    for number, story in enumerate(made.stories):
        made.add_post(story, f"latecomer{number % 7}", 61, f"verdict{story['label']} {made.sentence(3)}")
        made.add_post(story, f"only{(number + 1) % len(made.stories)}", 600)
        made.add_post(story, "timeless", None, "no time")
    made.posts += early
    return made.save(tmp_path_factory.mktemp("prolonged") / "tables")


@pytest.fixture(scope="module", params=SETUPS)
def trained_on(request, tmp_path_factory):
    overrides = *BRIEF, "cutoff=1h", *SETUPS[request.param]
    config = "somps" if request.param == "somps" else "demo"
    return lambda corpus: train(corpus, tmp_path_factory.mktemp("run"), *overrides, config=config)


@pytest.fixture(scope="module")
def original(trained_on, society):
    return trained_on(society)


def test_test_labels_change_no_bit(trained_on, original, relabelled):
    run = trained_on(relabelled)
    assert run.probabilities(classes=LABELS).tobytes() == original.probabilities().tobytes()
    assert run.metrics["validation"]["loss"] == original.metrics["validation"]["loss"]
    assert run.metrics["test"]["classes"]["another"]["count"] == 6
    assert run.metrics["test"]["classes"]["another"]["recall"] == 0


def test_posts_and_users_after_the_deadline_change_no_bit(trained_on, original, prolonged):
    run = trained_on(prolonged)
    assert "cutoff 1h keeps 420 of 600 posts" in run.done.stderr
    assert run.rows() == original.rows()


@pytest.mark.parametrize("config", ["demo", "somps"])
def test_without_a_deadline_those_posts_do_count(society, prolonged, tmp_path, config):
    plain = train(society, tmp_path / "plain", *BRIEF, config=config)
    assert plain.rows() != train(prolonged, tmp_path / "longer", *BRIEF, config=config).rows()


def test_a_held_out_story_does_not_depend_on_the_others(small, tmp_path):
    made = Collection()
    changed = made.part("test")[::2]
    for story in changed:
        story["text"] = "unheard words, unheard words"
        made.remove_posts(story)
        for minute in range(20):
            made.add_post(story, f"only{minute}", minute, "more unheard words")
            made.add_post(story, f"stranger{minute}", minute)
    before, after = train(small, tmp_path / "a", *BRIEF), train(made.save(tmp_path / "tables"), tmp_path / "b", *BRIEF)
    differing = {story for story, vector in before.vectors().items() if (vector != after.vectors()[story]).any()}
    assert differing == {story["id"] for story in changed}
    # They share a batch, whose size changes the rounding.
    gaps = np.abs(before.probabilities() - after.probabilities()).max(1)
    assert {row["id"] for row, gap in zip(before.rows(), gaps, strict=True) if gap > 1e-6} == differing


@pytest.mark.parametrize("ranks", [None, 2])
def test_folded_in_stories_lie_near_their_kind(small, tmp_path, ranks):
    vectors = embed(small, tmp_path, "split.kind=given", "embed.epochs=10", ranks=ranks).vectors()
    made = Collection()
    trained = np.array([vectors[story["id"]] for story in made.part("train")])
    trained -= trained.mean(0)
    centres = np.array([trained[kind :: len(LABELS)].mean(0) for kind in range(len(LABELS))])
    guests = made.part("validation") + made.part("test")
    assert np.mean([LABELS[(centres @ vectors[story["id"]]).argmax()] == story["label"] for story in guests]) > 0.8
