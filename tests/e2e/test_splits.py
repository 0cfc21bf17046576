"""Folds, dates, split files and unlabelled stories, through whole runs."""

import numpy as np
import pytest
from collection import Collection
from runs import BRIEF, Run, embed, settings, train
from support import hearsay


def test_folds_are_pooled_and_each_can_run_alone(tmp_path):
    made = Collection()
    unlabelled = made.add_story(text="cue0 word1")
    corpus = made.save(tmp_path / "tables")
    overrides = *BRIEF, "split.kind=event", "split.folds=3"
    pooled = train(corpus, tmp_path / "all", *overrides)
    folds = [Run(pooled.folder / "folds" / str(k)) for k in range(3)]

    assert pooled.rows("test") == [row for fold in folds for row in fold.rows("test")]
    assert sorted(row["id"] for row in pooled.rows()) == sorted(story["id"] for story in made.stories)
    assert pooled.metrics["test"]["count"] == 60
    assert pooled.metrics["test"]["accuracy"] == np.mean(
        [row["label"] == row["predicted"] for row in pooled.rows("test")]
    )
    for listed, fold in zip(pooled.metrics["folds"], folds, strict=True):
        assert listed["test"] == {
            key: score
            for key, score in fold.metrics["test"].items()
            if key not in ("intervals", "events", "event_mean")
        }
    assert [row["id"] for row in pooled.rows("unlabelled")] == [unlabelled["id"]]
    assert np.allclose(
        pooled.probabilities("unlabelled"), np.mean([fold.probabilities("unlabelled") for fold in folds], 0)
    )
    for fold in folds:
        assert len({(story["event"], fold.parts()[story["id"]]) for story in made.stories[:-1]}) == 20
    assert train(corpus, tmp_path / "one", *overrides, "split.fold=1").rows() == folds[1].rows()


def test_a_split_at_a_date_can_be_read_back_from_its_file(tmp_path):
    made = Collection()
    for story, name in zip(made.stories[-3:], ['a,"b"', "=1+1", "谣言"], strict=True):
        made.remove_posts(story)
        story["id"] = name
    corpus = made.save(tmp_path / "tables")
    dated = train(corpus, tmp_path / "dated", *BRIEF, "split.at=2020-02-15")
    assert [part == "test" for part in dated.parts().values()] == [day >= 45 for day in range(60)]
    listed = train(corpus, tmp_path / "listed", *BRIEF, f"split.file={dated.folder / 'split.csv'}", ranks=2)
    assert listed.parts() == dated.parts()


def test_a_split_file_with_an_unknown_part_is_refused_with_its_line(small, tmp_path):
    (tmp_path / "mine.csv").write_text("id,split\ns0,train\ns1,exam\n")
    done = hearsay("train", *settings(small, tmp_path / "run", f"split.file={tmp_path / 'mine.csv'}"), status=2)
    assert "mine.csv:3" in done.stderr


def test_a_final_fit_trains_on_everything_and_claims_no_score(small, tmp_path):
    run = train(small, tmp_path, *BRIEF, "split.test=0", "split.validation=0")
    assert set(run.parts().values()) == {"train"}
    assert (run.metrics["test"]["count"], run.metrics["test"]["accuracy"]) == (0, None)
    assert run.metrics["best_epoch"] == 2
    assert "accuracy" not in run.done.stdout


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_mostly_unlabelled_corpus_trains_and_is_scored_rightly(tmp_path, ranks):
    made = Collection(400)
    hidden = {story["id"]: story.pop("label") for number, story in enumerate(made.stories) if number % 20 >= 3}
    assert len(hidden) == 0.85 * len(made.stories)
    corpus = made.save(tmp_path / "tables")
    run = train(corpus, tmp_path / "run", "split.kind=random", "train.batch=8", "train.select=loss", ranks=ranks)

    assert [(row["id"], row["label"]) for row in run.rows("unlabelled")] == [(story, "") for story in hidden]
    assert run.classes() == sorted(set(hidden.values()))
    for part, count in {"validation": 6, "test": 9}.items():
        right = [row["label"] == row["predicted"] for row in run.rows(part)]
        assert run.metrics[part]["count"] == len(right) == count
        assert run.metrics[part]["accuracy"] == np.mean(right)
    assert np.mean([row["predicted"] == hidden[row["id"]] for row in run.rows("unlabelled")]) > 0.9
    assert run.vectors("user")["only3"].any()


def test_a_corpus_with_no_labels_embeds_but_does_not_train(tmp_path):
    made = Collection(9)
    for story in made.stories:
        del story["label"]
    corpus = made.save(tmp_path / "tables")
    assert all(vector.any() for vector in embed(corpus, tmp_path / "embedded").vectors().values())
    assert "no story has a label" in hearsay("train", *settings(corpus, tmp_path / "run"), status=2).stderr
