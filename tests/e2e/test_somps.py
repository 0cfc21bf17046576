"""What SOMPS-Net learns and must not learn, and a FakeHealth user's route."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from collection import WORDS, Collection
from crawl import Crawl
from runs import BRIEF, read_csv, train
from support import ROOT, hearsay


def coin_flips(planted):
    """Each story has a publisher of its own, and a rating that is its label."""
    made = Collection(0)
    for number in range(1000):
        fake = made.random.random() < 0.5
        story = made.add_story(text="text", label="fake" if fake else "real", rating=1 if fake else 4)
        story["publisher"] = f"paper{number}"
        for minute in range(made.random.randrange(1, 5) + (5 if planted and fake else 0)):
            made.add_post(story, f"user{minute}", minute)
    return made


@pytest.mark.parametrize(("stories_each", "ratings"), [(1, True), (4, False)])
def test_publishers_do_not_give_away_coin_flips(tmp_path, stories_each, ratings, record_property):
    made = coin_flips(planted=False)
    for number, story in enumerate(made.stories):
        story |= {"publisher": f"paper{number // stories_each}", "rating": story["rating"] if ratings else None}
    run = train(
        made.save(tmp_path / "tables"),
        tmp_path / "run",
        "split.kind=random",
        "split.test=0.4",
        "train.epochs=20",
        config="somps-pns",
    )
    record_property("auc", run.metrics["test"]["auc"])
    assert run.metrics["test"]["auc"] == pytest.approx(0.5, abs=0.08)
    # A label that leaked into training alone would leave the test at chance, but would lower this loss.
    assert min(json.loads(line)["loss"] for line in (run.folder / "log.jsonl").read_text().splitlines()) > 0.65


def test_a_label_in_the_number_of_posts_is_found(tmp_path):
    corpus = coin_flips(planted=True).save(tmp_path / "tables")
    assert (
        train(corpus, tmp_path / "run", "split.kind=random", "train.epochs=10", config="somps-pns").metrics["test"][
            "accuracy"
        ]
        > 0.97
    )


def test_the_graphs_alone_find_a_label_in_profiles(tmp_path):
    made = Collection().add_society()
    for post in made.posts:
        post["text"] = ""
    for user in made.users:
        user["followers"] = 10 ** int(user["id"][3])
    overrides = "split.kind=given", "train.batch=4", "model.lstm_units=4"
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", *overrides, config="somps-sig")
    assert run.metrics["test"]["accuracy"] > 0.9


def test_stories_with_no_posts_at_all_are_scored(tmp_path):
    made = Collection()
    made.posts = []
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", *BRIEF, config="somps")
    assert "of 60 stories, 60 lack shares, 60 lack reposts, 60 lack replies, 60 lack profiles" in run.done.stderr
    assert np.isfinite(run.probabilities()).all()
    assert hearsay("predict", run.folder, tmp_path / "tables").stdout.count("\n") > 60


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fakehealth")
    Crawl(folder / "dataset")
    hearsay("import", "fakehealth", folder / "dataset", "--set", "HealthStory", "-o", folder / "health.h5")
    (folder / "glove.txt").write_text("".join(f"{word} {row / 40} {row % 2}\n" for row, word in enumerate(WORDS)))
    return folder


def train_crawled(crawled, out, *overrides, config="somps"):
    small = f"text.vectors={crawled / 'glove.txt'}", "split.kind=random", "model.lstm_units=8"
    return train(crawled / "health.h5", out, *small, *overrides, config=config)


def test_the_route_from_the_crawlers_folders_to_the_table_and_the_curve(crawled, tmp_path):
    variants = {
        name: train_crawled(
            crawled, tmp_path / name, f"model.variant={name}", "train.lr=0.01", "train.epochs=15", config="somps-paper"
        )
        for name in ("full", "sig", "pns")
    }
    for run in variants.values():
        assert "of 90 stories, 0 lack shares, 9 lack reposts" in run.done.stderr
        assert len(run.rows("unlabelled")) == 9
        assert run.metrics["test"]["classes"]["real"]["f1"] > 0.6
    runs = [run.folder for run in variants.values()]
    curve = hearsay("evaluate", runs[0], "--cutoffs", "4h,8h", "--retrain", "--json", "threads=1").stdout
    early, later, _ = json.loads(curve)["points"]
    # Deadlines count from the first share, and the label shows only after the fourth hour.
    assert (early["posts"], later["posts"]) == (4 * 12, 5 * 12 + 7 * 4)
    assert early["test"]["auc"] < 0.8 < later["test"]["auc"]
    table = hearsay("report", *runs, "-o", tmp_path / "table.html").stdout
    assert all(f"| {name} " in table for name in variants)
    assert "Early detection" in (tmp_path / "table.html").read_text()


@pytest.mark.parametrize("vectors", ["frozen", "trained"])
def test_a_saved_model_needs_no_other_file_and_no_company(crawled, tmp_path, vectors):
    glove = shutil.copy(crawled / "glove.txt", tmp_path) if vectors == "frozen" else ""
    run = train_crawled(crawled, tmp_path / "run", "train.epochs=3", f"text.vectors={glove}")
    assert not run.rows("unlabelled")
    model = shutil.move(run.folder / "model", tmp_path / "model")
    (tmp_path / "glove.txt").unlink(missing_ok=True)

    # Without the other articles and the reviews' ratings, users take other rows.
    wanted = {row["id"]: float(row["p_fake"]) for row in run.rows("test")[1::2]}
    folder = shutil.copytree(crawled / "dataset", tmp_path / "new")
    reviews = json.loads((folder / "reviews/HealthStory.json").read_text())
    kept = [review | {"rating": None} for review in reviews if review["news_id"] in wanted]
    (folder / "reviews/HealthStory.json").write_text(json.dumps(kept))
    for article in (folder / "content").glob("*/*.json"):
        if article.stem not in wanted:
            article.unlink()
    hearsay("import", "fakehealth", folder, "-o", tmp_path / "new.h5")
    hearsay("predict", model, tmp_path / "new.h5", "--explain", "-o", tmp_path / "new.csv", ranks=2)
    assert {row["id"]: float(row["p_fake"]) for row in read_csv(tmp_path / "new.csv")} == pytest.approx(
        wanted, abs=1e-5
    )


def test_padding_threads_and_bf16_change_little(crawled, tmp_path):
    def run(name, *overrides):
        return train_crawled(crawled, tmp_path / name, "train.epochs=3", "train.batch=25", *overrides).probabilities()

    plain = run("plain")
    assert np.abs(run("padded", "train.graphs=on", "threads=4") - plain).max() < 1e-4
    assert np.abs(run("bf16", "train.precision=bf16") - plain).max() < 0.02


@pytest.mark.full
def test_pheme_keeps_its_score(data, tmp_path):
    """The manual gives 0.517, and the largest class has 0.21."""
    hearsay("import", "pheme", data / "pheme-rumour-scheme-dataset.tar.xz", "--set", "en", "-o", tmp_path / "pheme.h5")
    settings = f"corpus={tmp_path / 'pheme.h5'}", f"text.vectors={data / 'glove-100d.txt.xz'}"
    command = [ROOT / "benchmarks" / "somps", "accuracy", "--preset", "somps", "-o", tmp_path, *settings]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    row = next(line for line in table.splitlines() if line.startswith("| somps | random |"))
    assert float(row.split()[5]) > 0.5


def test_no_epoch_before_the_minimum_is_kept(tmp_path):
    """Validation stories have wrong labels, so training makes their loss worse."""
    made = Collection().add_society()
    for story in made.part("validation"):
        story["label"] = "true" if story["label"] == "false" else "false"
    corpus = made.save(tmp_path / "tables")
    overrides = "split.kind=given", "train.epochs=12", "train.lr=0.02", "train.min_epochs=9"
    run = train(corpus, tmp_path / "run", *overrides, config="somps-pns")
    losses = [json.loads(line)["validation"]["loss"] for line in (run.folder / "log.jsonl").read_text().splitlines()]
    assert np.argmin(losses) < 8
    assert run.metrics["best_epoch"] == 9 + np.argmin(losses[8:])
