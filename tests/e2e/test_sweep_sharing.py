"""A trial is the run that `train` makes, whatever other trials have left in the sweep's folder."""

import shutil

import pytest
from collection import Collection
from runs import Run, train
from support import hearsay
from sweeps import TINY, Sweep

# Another value for each key that holds no number, or for which the next number would change nothing.
OTHER = {
    "cutoff": "20m",
    "cutoff_from": "story",
    "embed.coupling": "alternate",
    "embed.export": "stories",
    "embed.init": "random",
    "embed.max_walks": 30,
    "embed.metapaths": "story -spread- user -spread- story",
    "embed.round": 7,
    "graph.scope": "all",
    "graph.spread": "repost",
    "model.max_publishers": 1,
    "model.max_replies": 1,
    "model.max_reposters": 1,
    "model.max_sharers": 1,
    "model.max_spreaders": 1,
    "model.max_stories": 100,
    "model.max_tags": 1,
    "model.max_tokens": 5,
    "model.metapaths": "words",
    "model.min_stories": 30,
    "model.replies": "repost",
    "model.shares": "reply",
    "model.variant": "sig",
    "model.windows": "2",
    "split.at": "2020-02-20",
    "split.fold": 1,
    "split.folds": 3,
    "split.groups": "duplicates",
    "split.kind": "time",
    "split.test": 0.3,
    "split.require": "replies",
    "text.min_count": 30,
    "train.clip_norm": 0.01,
    "train.drop_evidence": 0.5,
    "train.epochs": 1,
    "train.optimiser": "sgd",
    "train.precision": "bf16",
    "train.select": "accuracy",
    "train.stop_after": 1,
    "train.warmup_steps": 5,
}
INCIDENTAL = {"out", "threads", "device", "timeout", "checkpoint.every", "train.graphs", "train.bucket_kb"}
# These need more epochs, more ranks or uneven classes to show.
IDLE = {"train.patience", "train.select", "train.stop_after", "train.min_epochs", "train.balanced"}
IDLE |= {"embed.export"}
IDLE |= {"embed.round", "embed.metapaths", "split.groups", "model.thin_stories", "train.micro_batches"}
BASE = TINY | {"split.kind": "random", "cutoff": "40m", "cutoff_from": "first_share"}
SOME = "corpus seed split.seed embed.weighted graph.min_user_degree model.max_tokens"


def save_corpus(folder, size):
    """With shares, profiles, publishers and tags, so that every model reads all that it can."""
    collection = Collection(size)
    for number, story in enumerate(collection.stories):
        story |= {"publisher": f"p{number % 4}", "tags": [f"t{number % 5}"], "rating": number % 3}
        for sharer in range(3):
            collection.add_post(story, f"sharer{(number + sharer) % 7}", 10 + sharer, collection.sentence(7))
            collection.posts[-1]["kind"] = "share"
    collection.posts = [post for post in collection.posts if (post["story"], post["kind"]) != ("s0", "reply")]
    corpus = collection.save(folder)
    users = sorted({post["user"] for post in collection.posts})
    (folder / "users.csv").write_text("id,followers\n" + "".join(f"{user},{i * i}\n" for i, user in enumerate(users)))
    hearsay("import", "tables", folder, "-o", corpus)
    return corpus


def write_vectors(path, scale):
    path.write_text("".join(f"word{i} {scale * i / 100} {i % 3 / 4}\n" for i in range(20)))
    return str(path)


def other_value(key, value):
    if key in OTHER:
        return OTHER[key]
    if value in ("true", "false"):
        return value == "false"
    return (
        int(value) + 1
        if value.isdigit() and not key.endswith(("decay", "smoothing", "evidence"))
        else float(value) / 2 + 0.01
    )


def changes_of(base, folder):
    """A change for each key that the model has. A new key fails here until it has another value."""
    parts = ["train", "train", "validation", "test"]
    (folder / "split.csv").write_text("id,split\n" + "".join(f"s{i},{parts[i % 4]}\n" for i in range(60)))
    given = {
        "corpus": {"corpus": str(save_corpus(folder / "other", 57))},
        "model.kind": {"model.kind": "glan"},
        "split.file": {"split.file": str(folder / "split.csv")},
        "split.fold": {"split.folds": 4, "split.fold": 1},
        "split.merge": {"split.merge.unverified": "true"},
        "text.vectors": {"text.vectors": write_vectors(folder / "vectors.txt", 1)},
    }
    rows = [line.split("|") for line in hearsay("settings", base["base"]).stdout.splitlines()[2:]]
    values = {row[1].strip(" `"): row[2].strip() for row in rows}
    return {
        key: given.get(key) or {key: other_value(key, str(base.get(key, value)))}
        for key, value in values.items()
        if key not in INCIDENTAL
    }


def assert_as_if_alone(trial, tmp_path, ranks=None):
    alone = train(None, tmp_path / "alone", config=trial / "config.yaml", ranks=ranks)
    assert Run(trial).rows() == alone.rows(), trial
    assert Run(trial).metrics["baselines"] == alone.metrics["baselines"], trial
    shutil.rmtree(alone.folder)


@pytest.mark.parametrize(
    ("config", "chosen"),
    [
        ("demo", lambda key: key in SOME.split()),
        pytest.param("demo", lambda key: True, marks=pytest.mark.full),
        pytest.param("somps", lambda key: not key.startswith(("embed.", "graph.")), marks=pytest.mark.full),
        pytest.param("glan", lambda key: key.startswith("model.") and key != "model.kind", marks=pytest.mark.full),
        pytest.param("linear", lambda key: key == "model.cost", marks=pytest.mark.full),
    ],
)
def test_no_change_of_a_setting_meets_a_stale_result(tmp_path, config, chosen):
    base = BASE | {"base": config, "corpus": str(save_corpus(tmp_path / "own", 60))}
    changes = {key: change for key, change in changes_of(base, tmp_path).items() if chosen(key)}
    sweep = Sweep(tmp_path, None, [{}, *changes.values()], **base).run()
    listing = sweep.run("--dry-run").done.stdout.splitlines()[: len(changes) + 1]
    first, *trials = [sweep.folder / "trials" / line.split()[0] for line in listing]
    assert_as_if_alone(first, tmp_path)
    for trial in trials:
        assert_as_if_alone(trial, tmp_path)
    # A change that does nothing could not show a stale result.
    assert {key for key, trial in zip(changes, trials, strict=True) if Run(trial).rows() == Run(first).rows()} <= IDLE


@pytest.mark.full
def test_records_with_frozen_word_vectors_serve_every_seed(tmp_path):
    vectors = {"base": "somps", "text.vectors": write_vectors(tmp_path / "vectors.txt", 1)}
    grid = [{}, {"seed": 1, "model.word_dimensions": 7}]
    sweep = Sweep(tmp_path, save_corpus(tmp_path / "own", 60), grid, **vectors).run()
    assert sweep.made()["records"] == 1 and len(sweep.finished()) == 2
    for trial in sweep.folder.glob("trials/*"):
        assert_as_if_alone(trial, tmp_path)


def test_a_file_counts_by_what_it_holds_and_damaged_results_are_made_again(small, tmp_path):
    sweep = Sweep(tmp_path, small, {"text.vectors": [write_vectors(tmp_path / "vectors.txt", 1)]})
    (before,) = sweep.run().finished()
    write_vectors(tmp_path / "vectors.txt", 2)
    (shard,) = sweep.folder.glob("shared/embedding-*/saved/shard-0.h5")
    shard.write_bytes(shard.read_bytes()[:-100])
    (after,) = sweep.run().finished() - {before}
    assert sweep.made() == {"vocabulary": 2, "records": 2, "embedding": 2, "baselines": 1}
    assert_as_if_alone(sweep.folder / "trials" / after, tmp_path)


@pytest.mark.full
def test_a_group_of_two_makes_the_run_of_two_ranks(small, tmp_path):
    Sweep(tmp_path, small, {"train.lr": [0.001]}).run()
    sweep = Sweep(tmp_path, small, {"train.lr": [0.002, 0.003]}, sweep={"ranks": 2}).run(ranks=2)
    assert sweep.made() == {"vocabulary": 1, "records": 1, "embedding": 2, "baselines": 1}
    (second,) = [row for row in sweep.rows() if row["train.lr"] == "0.003"]
    assert_as_if_alone(sweep.trials(second)[0], tmp_path, ranks=2)
