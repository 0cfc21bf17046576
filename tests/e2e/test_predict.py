"""A saved model on stories that it never saw."""

import csv
import re
import shutil

import h5py
import numpy as np
import pytest
from collection import Collection
from runs import BRIEF, read_csv, train
from support import hearsay

TEXT_CUES = {
    "false": {"shocking", "secret", "miracle", "banned"},
    "non-rumor": {"weather", "schedule", "recipe", "concert"},
    "true": {"official", "statement", "police", "announced"},
    "unverified": {"reportedly", "allegedly", "rumoured", "claims"},
}
EVERY_METAPATH = "model.metapaths=follows,mentions,publishers,words"


def predict(run, stories, out, *args, ranks=None):
    hearsay("predict", run, stories, "-o", out, "threads=1", *args, ranks=ranks)
    return {row["id"]: row for row in read_csv(out)}


def probabilities(rows, ids):
    return np.array([[float(value) for key, value in rows[id].items() if key.startswith("p_")] for id in ids])


def reasons(cell):
    return [re.sub(r" \(\+[\d.]+\)$", "", reason) for reason in cell.split(" | ") if reason]


@pytest.fixture(scope="module")
def trained(small, tmp_path_factory):
    return train(small, tmp_path_factory.mktemp("trained") / "run", *BRIEF, "train.epochs=12")


@pytest.mark.parametrize(
    ("config", "overrides"),
    [("demo", ["embed.coupling=finetune", EVERY_METAPATH]), ("demo", ["model.kind=glan"]), ("linear", [])],
)
def test_the_model_alone_repeats_the_run_on_any_ranks(demo, tmp_path, config, overrides):
    run = train(demo, tmp_path / "run", *BRIEF, *overrides, config=config)
    expected = {row["id"]: row for row in run.rows("test")}
    shutil.move(run.folder / "model", tmp_path / "elsewhere")
    shutil.rmtree(run.folder)
    rows = predict(tmp_path / "elsewhere", demo, tmp_path / "new.csv", ranks=2)
    assert len(rows) == 600
    assert list(next(iter(rows.values()))) == ["id", "predicted", *(f"p_{name}" for name in TEXT_CUES), "caution"]
    assert np.abs(probabilities(rows, expected) - probabilities(expected, expected)).max() < 1e-4


def test_a_story_does_not_depend_on_its_company(trained, small, tmp_path):
    together = predict(trained.folder, small, tmp_path / "all.csv")
    few = Collection()
    few.stories = few.part("test")[:2][::-1]
    few.posts = [post for post in few.posts if post["story"] in {story["id"] for story in few.stories}]
    few.add_post(few.add_story(text="never seen before"), "a stranger", 3)
    few.add_story(text="")
    few.save(tmp_path / "few")
    (tmp_path / "few" / "corpus.h5").unlink()
    alone = predict(trained.folder, tmp_path / "few", tmp_path / "few.csv", ranks=5)
    ids = [story["id"] for story in few.stories]
    assert list(alone) == ids
    assert np.abs(probabilities(alone, ids[:2]) - probabilities(together, ids[:2])).max() < 1e-5
    assert {path.name for path in tmp_path.iterdir()} == {"all.csv", "few", "few.csv"}


def test_without_a_final_fit_the_folds_answer_together(small, tmp_path):
    run = train(small, tmp_path / "run", "split.kind=random", "split.folds=2", config="linear")
    shutil.rmtree(run.folder / "model")
    folders = [run.folder, run.folder / "folds" / "0", run.folder / "folds" / "1"]
    both, *each = (probabilities(predict(f, small, tmp_path / "new.csv"), ["s0", "s1"]) for f in folders)
    assert both == pytest.approx(np.mean(each, axis=0))


def test_the_reading_list_is_in_order_and_its_text_stays_text(trained, tmp_path):
    stories = {"a": "cue1 cue1", "=b": "=cue0() cue0 cue0 \x1b[2J\nnext", "c": "cue2 cue2"}
    with open(tmp_path / "today.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *stories.items()])
    args = (trained.folder, tmp_path / "today.csv", "--rank-by", "FALSE", "--top", "2")
    rows = list(predict(*args[:2], tmp_path / "first.csv", *args[2:]).values())
    assert (rows[0]["id"], rows[0]["text"]) == ("'=b", "'" + stories["=b"])
    assert len(rows) == 2
    assert float(rows[0]["p_false"]) > float(rows[1]["p_false"])
    printed = hearsay("predict", *args).stdout
    assert len(re.findall(r"^\S", printed, re.MULTILINE)) == 2
    assert "\x1b" not in printed


def test_explanations_name_the_planted_words_replies_and_spreaders(demo, tmp_path):
    run = train(demo, tmp_path / "run", "split.kind=given")
    rows = predict(run.folder, demo, tmp_path / "why.csv", "--explain", "--rank-by", "false", "--top", "150", ranks=2)
    with h5py.File(demo) as file:

        def texts(column):
            data, offsets = bytes(file[f"{column}/bytes"][()]), file[f"{column}/offsets"][()]
            return [data[a:b].decode() for a, b in zip(offsets, offsets[1:], strict=False)]

        signals = dict(zip(texts("stories/id"), texts("stories/tags"), strict=True))
        community = set(texts("users/id")[:30])
    is_planted = {
        "text": lambda row: reasons(row["words"])[0] in TEXT_CUES["false"],
        "replies": lambda row: (
            reasons(row["words"])[0].split()[0] in {"fake", "hoax", "debunked", "nonsense"} and row["replies"]
        ),
        "spreaders": lambda row: row["spreaders"] and set(reasons(row["spreaders"])) <= community,
    }
    hits = [bool(is_planted[signals[id]](row)) for id, row in rows.items()]
    assert {signals[id] for id in rows} == set(is_planted)
    assert np.mean(hits) > 0.9


def test_a_spreader_who_gives_the_label_away_is_named_before_the_others(trained, tmp_path):
    new = Collection(0)
    story = new.add_story(text="word1 word2")
    for minutes, user in enumerate(["anyone1", "stranger", "fan0-1", "fan1-2"]):
        new.add_post(story, user, minutes)
    rows = predict(trained.folder, new.save(tmp_path / "new"), tmp_path / "why.csv", "--explain", "--rank-by", "false")
    assert reasons(rows["s0"]["spreaders"])[0] == "fan0-1"


def test_mistakes_are_named_and_nothing_is_lost(trained, small, tmp_path):
    def refusal(*args):
        return hearsay("predict", *args, status=2).stderr

    assert "holds no model/" in refusal(tmp_path, small)
    assert "it has false, true, unverified" in refusal(trained.folder, small, "--rank-by", "fake")
    assert "needs --rank-by" in refusal(trained.folder, small, "--top", "3")
    assert "takes only cutoff" in refusal(trained.folder, small, "train.lr=1")
    assert "would be overwritten" in refusal(trained.folder, small, "-o", trained.folder / "predictions.csv")
    shard = shutil.copytree(trained.folder / "model", tmp_path / "model") / "shard-0.h5"
    shard.write_bytes(shard.read_bytes()[:-100])
    assert "shard-0.h5: is damaged" in refusal(tmp_path, small)


def test_a_further_metapath_finds_a_label_that_only_publishers_show(tmp_path):
    collection = Collection()
    collection.posts = []
    for number, story in enumerate(collection.stories):
        story |= {"text": "the same", "publisher": f"outlet{number % 6}"}
        collection.add_post(story, "everyone", 1)
    corpus = collection.save(tmp_path / "tables")
    settings = [*BRIEF, "train.epochs=15", "embed.epochs=0"]
    assert train(corpus, tmp_path / "plain", *settings).metrics["test"]["accuracy"] < 0.5
    run = train(corpus, tmp_path / "all", *settings, EVERY_METAPATH, ranks=2)
    assert run.metrics["test"]["accuracy"] == 1
    assert "no follows join the training stories" in run.done.stderr
    rows = predict(run.folder, corpus, tmp_path / "new.csv")
    assert all(rows[row["id"]]["predicted"] == row["label"] for row in run.rows("test"))
