"""Predictions admit what they do not know."""

import json
import random
import re
import shlex
import shutil

import numpy as np
import pytest
from collection import Collection
from runs import BRIEF, read_csv, train
from support import hearsay
from topics import corpus_of, word, write_table

STRANGE = {"empty": "", "chinese": "今天北京的天气非常好，大家都出去玩了", "noise": "qzxkv wjpfh mzzrq bvgkt xxywq"}
MODELS = {"linear": (), "best": (), "demo": ("train.epochs=8",), "somps": ("train.min_epochs=1",)}


def predict(run, stories, out, *args):
    done = hearsay("predict", run, stories, "-o", out, *args)
    return {row["id"]: row for row in read_csv(out)}, done


def probabilities(row):
    return [float(value) for key, value in row.items() if key.startswith("p_")]


@pytest.mark.parametrize("model", MODELS)
def test_an_unfamiliar_story_gets_the_class_shares_and_a_caution(small, tmp_path, model):
    run = train(small, tmp_path / "run", *BRIEF, *MODELS[model], config=model)
    stories = STRANGE | {"familiar": "word1 word2 cue0 cue0"}
    table = write_table(tmp_path / "new.csv", [{"id": id, "text": text} for id, text in stories.items()])
    rows, done = predict(run.folder, table, tmp_path / "out.csv")
    assert list(rows["empty"])[-1] == "caution"
    assert rows.pop("familiar")["caution"] == "no replies; no spreaders; no times"
    assert all(row["caution"].startswith("unfamiliar; ") for row in rows.values())
    assert all(probabilities(row) == pytest.approx([1 / 3] * 3) for row in rows.values())
    assert "cautions: 3 unfamiliar, 4 no times, 4 no spreaders, 4 no replies" in done.stdout
    assert {row["caution"] for row in predict(run.folder, small, tmp_path / "own.csv")[0].values()} == {""}


def weak_text_and_strong_spreaders(size=900):
    """The text gives the label two times in three, and the spreaders and the replies always do."""
    made, draw = Collection(0), random.Random(1)
    words = [word(draw) for _ in range(200)]
    for number in range(size):
        kind = number % 2
        hint = kind if draw.random() < 2 / 3 else 1 - kind
        text = " ".join([*draw.choices(words, k=8), f"hint{hint}"])
        story = made.add_story(text=text, label=f"c{kind}", event=f"e{number}", split=["train", "test"][number % 6 > 3])
        for _ in range(3):
            made.add_post(story, f"fan{kind}-{draw.randrange(9)}", draw.randrange(90), f"{words[kind]} indeed")
    return made


@pytest.mark.parametrize("model", ["linear", "best"])
def test_text_alone_is_scored_as_well_and_as_humbly_as_by_a_model_of_text(tmp_path, model):
    made = weak_text_and_strong_spreaders()
    whole = train(made.save(tmp_path / "threads"), tmp_path / "whole", "split.kind=given", config=model)
    rows = [{key: story[key] for key in ("id", "text", "label", "event", "split")} for story in made.stories]
    of_text = train(corpus_of(tmp_path / "texts", rows), tmp_path / "of-text", "split.kind=given", config=model)
    answers = predict(whole.folder, tmp_path / "texts.csv", tmp_path / "out.csv")[0]
    tested = [(answers[story["id"]], story["label"]) for story in made.part("test")]
    accuracy = np.mean([row["predicted"] == label for row, label in tested])
    assert whole.metrics["test"]["accuracy"] == 1
    assert accuracy > of_text.metrics["test"]["accuracy"] - 0.03
    assert np.mean([max(probabilities(row)) for row, _ in tested]) == pytest.approx(accuracy, abs=0.08)


def test_a_network_that_drops_evidence_learns_to_read_text_alone(tmp_path):
    made = weak_text_and_strong_spreaders()
    corpus, losses = made.save(tmp_path / "threads"), []
    table = write_table(tmp_path / "texts.csv", [{"id": s["id"], "text": s["text"]} for s in made.part("test")])
    for share in (0, 0.3):
        run = train(corpus, tmp_path / f"{share}", *BRIEF, "train.epochs=4", f"train.drop_evidence={share}")
        assert run.metrics["test"]["accuracy"] > 0.98
        answers = predict(run.folder, table, tmp_path / "out.csv")[0]
        losses.append(-np.mean([np.log(float(answers[s["id"]][f"p_{s['label']}"])) for s in made.part("test")]))
    assert losses[1] < min(losses[0], 0.8)


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    """A run on a table whose columns have the user's own names."""
    folder = tmp_path_factory.mktemp("mapped")
    rows = [
        {"key": s["id"], "body": s["text"], "verdict": s["label"], "split": s["split"]} for s in Collection().stories
    ]
    table = write_table(folder / "export.csv", rows)
    hearsay("import", "tables", table, "--map", "id=key,text=body,label=verdict", "-o", folder / "c.h5")
    return train(folder / "c.h5", folder / "run", "split.kind=given", config="linear")


def test_a_model_remembers_its_column_map_and_needs_no_labels(mapped, tmp_path):
    theirs = write_table(tmp_path / "theirs.csv", [{"key": "a", "body": "word1 cue1 cue1"}])
    ours = write_table(tmp_path / "ours.csv", [{"id": "a", "text": "word1 cue1 cue1"}])
    other = write_table(tmp_path / "other.csv", [{"key": "a", "body": "cue0 cue0", "post": "word1 cue1 cue1"}])
    cases = [(theirs,), (ours,), (theirs, "--map", "id=key,text=body,label=verdict"), (other, "--map", "text=post")]
    for table, *args in cases:
        assert predict(mapped.folder, table, tmp_path / "out.csv", *args)[0]["a"]["predicted"] == "true"


def test_it_prints_the_models_own_score_beside_its_best_baseline(mapped, tmp_path):
    model = shutil.copytree(mapped.folder / "model", tmp_path / "copy")
    printed = predict(model, mapped.folder.parent / "export.csv", tmp_path / "out.csv")[1].stdout
    assert f"this model had accuracy {mapped.metrics['test']['accuracy']:.3f}" in printed
    assert 'Its best baseline, "linear", had accuracy 1.000' in printed


def test_the_report_counts_right_answers_by_threshold(demo, tmp_path):
    run = train(demo, tmp_path, "split.kind=given", "cutoff=0", config="linear")
    sure = [row["label"] == row["predicted"] for row in run.rows("test") if max(probabilities(row)) > 0.6]
    cells = " ".join(re.findall(r"<td[^>]*>([^<]*)", (tmp_path / "report.html").read_text()))
    assert f"0.60 {len(sure)} {len(sure) / len(run.rows('test')):.3f} {np.mean(sure):.3f}" in cells


def test_it_says_what_the_import_skipped_and_takes_its_options(small, tmp_path):
    run = train(small, tmp_path / "run", "split.kind=given", config="best")
    write_table(tmp_path / "today/stories.csv", [{"id": "a", "text": "word1"}])
    posts = [{"story": story, "kind": "repost", "user_id": "fan0-1"} for story in "ab"]
    write_table(tmp_path / "today/posts.csv", posts)
    assert "--skip-unknown" in hearsay("predict", run.folder, tmp_path / "today", status=2).stderr
    rows, done = predict(run.folder, tmp_path / "today", tmp_path / "out.csv", "--skip-unknown")
    imported = hearsay("import", "tables", tmp_path / "today", "--skip-unknown", "-o", tmp_path / "c.h5").stdout
    skipped = re.findall("^skipped .*", imported, re.MULTILINE)
    assert len(skipped) == 2 and all(line in done.stderr for line in skipped)
    assert "no spreaders" in rows["a"]["caution"]

    (tmp_path / "glan").mkdir()
    (tmp_path / "glan/x.train").write_text("1\tword1 cue2 cue2\ttrue\n")
    (tmp_path / "glan/x_graph.txt").write_text("1\tfan2-1:0.5\n")
    rows = predict(run.folder, tmp_path / "glan", tmp_path / "out.csv", "--format", "glan")[0]
    assert rows["1"]["predicted"] == "unverified"


def test_a_ranked_list_keeps_other_columns_and_groups_near_duplicates(mapped, tmp_path):
    texts = {"a": "cue0 cue0 word1 word2 word3", "b": "cue0 word7 word8 word9", "c": "cue0 word1 word2 word3 word4"}
    rows = [{"url": f"=u/{id}", "id": id, "text": text, "by": {"n": 1}, "caution": "x"} for id, text in texts.items()]
    rows.append({"id": "d", "text": "cue1 cue1"})
    (tmp_path / "today.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    args = "--rank-by", "false", "--top", "2"
    listed, done = predict(mapped.folder, tmp_path / "today.jsonl", tmp_path / "out.csv", *args)
    assert [(id, row["duplicate_of"]) for id, row in listed.items()] == [("a", ""), ("c", "a"), ("b", "")]
    assert [listed["c"][key] for key in ("url", "by", "input_caution")] == ["'=u/c", '{"n":1}', "x"]
    assert re.findall(r"^[\d.]+  (\w)  ", done.stdout, re.MULTILINE) == ["a", "b"]
    assert "1 near-duplicate: c" in done.stdout


def test_explanations_skip_function_words_and_repeats_and_mark_words_of_replies(tmp_path):
    made = Collection()
    for story in made.stories:
        if story["label"] == "false":
            story["text"] += " of the"
            for copy in ("a hoax", "A hoax!", "@someone a hoax"):
                made.add_post(story, "doubter", 5, copy)
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", "split.kind=given", config="linear")
    args = "--explain", "--rank-by", "false", "--top", "3"
    for row in predict(run.folder, tmp_path / "tables/corpus.h5", tmp_path / "out.csv", *args)[0].values():
        words = re.findall(r"(?:^|\| )(.*?) \(", row["words"])
        assert {"cue0", "hoax [in replies]"} <= set(words)
        assert not {"of", "the", "a"} & {name.split()[0] for name in words}
        assert row["replies"].lower().count("hoax") == 1


@pytest.mark.parametrize("command", ["train linear out=run", "evaluate {run}"])
def test_a_table_given_as_a_corpus_gets_advice_that_works(mapped, tmp_path, command):
    made = Collection(90)
    rows = [{key: story[key] for key in ("id", "text", "label", "event")} for story in made.stories[60:]]
    table, words = write_table(tmp_path / "my data.csv", rows), command.format(run=mapped.folder).split()
    refusal = hearsay(*words, f"corpus={table}", status=2, cwd=tmp_path).stderr
    hearsay(*shlex.split(re.search("`hearsay (.*)`", refusal)[1]), cwd=tmp_path)
    hearsay(*words, re.search(r"corpus=\S+", refusal)[0], cwd=tmp_path)
