"""A command replaces only what it wrote itself, and notices damage in what it reads back."""

import json
import re
import shutil

import pytest
from runs import BRIEF, train
from support import hearsay
from topics import corpus_of, stories_on_events, write_table

MINE = "id,note\n1,mine\n"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    corpus = corpus_of(folder / "stories", stories_on_events(0, planted=1))
    train(corpus, folder / "a", config="linear")
    shutil.copy(folder / "a/split.csv", folder / "my-split.csv")
    train(corpus, folder / "b", f"split.file={folder / 'my-split.csv'}", "model.cost=0.01", config="linear")
    (folder / "grid.yaml").write_text("base: linear\nsplit.test: 0.2\ngrid: {model.cost: [0.1, 1]}\n")
    hearsay("sweep", "grid.yaml", "corpus=stories.h5", "out=swept", cwd=folder)
    return folder


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "here"))
    return tmp_path / "here"


# Each with the file that it writes.
WRITERS = {
    "import": ("import tables stories.csv -o out.h5", "out.h5"),
    "synth": ("synth demo --scale 0.05 -o out.h5", "out.h5"),
    "predict": ("predict a stories.csv -o out.csv", "out.csv"),
    "ranked": ("predict a stories.csv --rank-by false -o out.csv", "out.csv"),
    **{f"report-{kind}": (f"report a b -o out.{kind}", f"out.{kind}") for kind in ("html", "md", "csv", "tex")},
    "report-sweep": ("report swept -o out.csv", "out.csv"),
    "report-own": ("report a -o a/report.html", "a/report.html"),
    **{
        f"train-{name}": ("train linear corpus=stories.h5 split.test=0.2 out=out", f"out/{name}")
        for name in ("predictions.csv", "inputs.json", "claim.1")
    },
    "embed": ("embed demo corpus=stories.h5 out=out", "out/embeddings.h5"),
    **{f"evaluate-{name}": ("evaluate a --cutoffs 1h", f"a/{name}") for name in ("deadlines.json", "report.html")},
    **{
        f"sweep-{out}-{name}": (f"sweep grid.yaml corpus=stories.h5 out={out}", f"{out}/{name}")
        for out, name in [
            ("out", "sweep.json"),
            *(("swept", n) for n in ("best.yaml", "leaderboard.csv", "report.html")),
        ]
    },
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_strangers_file_is_kept_until_forced_and_its_own_output_is_replaced(here, writer):
    words, target = WRITERS[writer][0].split(), here / WRITERS[writer][1]
    target.parent.mkdir(exist_ok=True)
    target.write_text(MINE)
    refusal = hearsay(*words, status=2).stderr
    assert target.name in refusal and "--force" in refusal
    assert target.read_text() == MINE
    hearsay(*words, "--force")
    assert not target.exists() or target.read_bytes() != MINE.encode()
    hearsay(*words)


def test_fetch_refuses_a_strangers_file_before_it_downloads(here):
    refusal = hearsay("fetch", "twitter16", "--mirror", "file:///absent", "-o", "stories.csv", status=2).stderr
    assert "would be overwritten" in refusal and "downloading" not in refusal


@pytest.mark.parametrize(
    ("words", "target"),
    [
        ("import tables stories.csv -o stories.csv", "stories.csv"),
        ("import tables stories.csv --labels my-split.csv -o my-split.csv", "my-split.csv"),
        ("predict a stories.csv -o stories.csv", "stories.csv"),
        ("predict a stories.h5 -o a/predictions.csv", "a/predictions.csv"),
        ("report a b -o b/predictions.csv", "b/predictions.csv"),
        ("report a b -o {made}/my-split.csv", "{made}/my-split.csv"),
        ("train linear corpus=stories.h5 split.file=a/split.csv out=a", "a/split.csv"),
        ("train a/config.yaml model.cost=3 out=a", "a/config.yaml"),
        ("sweep swept/best.yaml out=swept", "swept/best.yaml"),
    ],
)
def test_an_input_is_never_replaced(here, made, words, target):
    if words.startswith("sweep"):
        (here / target).write_text("base: linear\ncorpus: stories.h5\ngrid: {model.cost: [1]}\n")
    target = here / target.format(made=made)
    before = target.read_bytes()
    assert "is an input" in hearsay(*words.format(made=made).split(), "--force", status=2).stderr
    assert target.read_bytes() == before


def test_another_commands_output_and_an_edited_one_are_kept(here):
    hearsay("synth", "demo", "-o", "stories.h5", status=2)
    hearsay("report", "a", "b", "-o", "table.tex")
    (here / "table.tex").write_text((here / "table.tex").read_text().replace("Test scores", "Our results"))
    hearsay("report", "a", "b", "-o", "table.tex", status=2)
    words = "predict", "a", "stories.csv", "--rank-by", "false", "-o", "ranked.csv"
    hearsay(*words)
    written = (here / "ranked.csv").read_text()
    for edited in (written.replace("\n", ",verdict\n"), written.replace(",text,", ",verdict,text,", 1)):
        (here / "ranked.csv").write_text(edited)
        hearsay(*words, status=2)
    (here / "ranked.csv").write_text(written)
    assert "is an input" in hearsay("predict", "a", "ranked.csv", *words[3:], status=2).stderr


def change_a_digit(text):
    digit = list(re.finditer(r"\d", text))[-1 if len(text) < 200 else 30]
    return text[: digit.start()] + str((int(digit[0]) + 1) % 9 + 1) + text[digit.end() :]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a/predictions.csv", "report a"),
        ("a/metrics.json", "report a"),
        ("a/config.yaml", "report a b"),
        ("a/split.csv", "evaluate a"),
        ("a/inputs.json", "evaluate a"),
        ("a/model/config.yaml", "predict a stories.h5"),
        ("a/model/scores.json", "predict a/model stories.h5"),
        ("a/deadlines.json", "report a b"),
        ("swept/sweep.json", "report swept"),
        ("swept/trials/*/metrics.json", "report swept"),
    ],
)
def test_damage_is_noticed(here, name, words):
    if name == "a/deadlines.json":
        hearsay("evaluate", "a", "--cutoffs", "1h")
    file = next(here.glob(name))
    whole = file.read_text()
    for damaged in (change_a_digit(whole), whole[: whole.index("\n", len(whole) // 2) + 1][: len(whole) - 9]):
        file.write_text(damaged)
        assert f"{file.name}: is damaged" in hearsay(*words.split(), status=2).stderr


def test_a_damaged_log_is_noticed_and_reformatted_json_is_not_damage(small, tmp_path):
    run = train(small, tmp_path / "run", *BRIEF)
    (run.folder / "metrics.json").write_text(json.dumps(run.metrics))
    hearsay("report", run.folder)
    (run.folder / "log.jsonl").write_text((run.folder / "log.jsonl").read_text().splitlines(keepends=True)[0])
    assert "log.jsonl: is damaged" in hearsay("report", run.folder, status=2).stderr


def test_no_control_code_reaches_the_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    codes = "\x1b[31m\x1b]0;title\x07\x9b"
    rows = [
        row | {key: row[key] + codes for key in ("id", "label", "event")} for row in stories_on_events(0, planted=1)
    ]
    write_table(tmp_path / "stories.csv", rows)
    commands = {
        "import tables stories.csv -o c.h5": 0,
        "inspect c.h5": 0,
        "inspect c.h5 --json": 0,
        "train linear corpus=c.h5 out=a": 0,
        "train linear corpus=c.h5 model.cost=0.1 out=b": 0,
        "report a b": 0,
        "evaluate a --json": 0,
        "predict a c.h5": 0,
        "predict a c.h5 --rank-by absent": 2,
    }
    for words, status in commands.items():
        done = hearsay(*words.split(), status=status)
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", done.stdout + done.stderr), words
        if "--json" in words:
            assert json.dumps("true" + codes) in json.dumps(json.loads(done.stdout))
