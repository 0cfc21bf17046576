"""The embedding's defaults: tied users, a factorisation, and no walks."""

import h5py
import numpy as np
import pytest
from peers.probe import probe
from runs import dump, embed, train
from support import hearsay


@pytest.fixture(scope="module")
def cascades(tmp_path_factory):
    """Most of its users have one story."""
    path = tmp_path_factory.mktemp("weibo") / "weibo.h5"
    hearsay("synth", "weibo", "--scale", 0.02, "-o", path)
    return path


def stacked(run, kind="story"):
    return np.array(list(run.vectors(kind).values()))


def test_tied_users_each_keep_a_vector(cascades, tmp_path):
    tied, untied = (embed(cascades, tmp_path / tie, f"graph.tie_users={tie}") for tie in ("true", "false"))
    assert list(tied.vectors("user")) == list(untied.vectors("user"))
    assert np.linalg.norm(stacked(tied, "user"), axis=1).min() > 0


def test_stories_alone_are_the_same_stories(cascades, tmp_path):
    everyone, alone = (embed(cascades, tmp_path / who, f"embed.export={who}") for who in ("all", "stories"))
    assert np.array_equal(stacked(everyone), stacked(alone))
    assert "with no walks" in alone.done.stdout
    with h5py.File(tmp_path / "stories" / "embeddings.h5") as file:
        assert list(file) == ["story"]


def test_stories_alone_are_folded_in_alike_when_a_metapath_meets_no_story(demo, tmp_path):
    metapaths = "embed.metapaths=user -spread- story -spread- user,user -follow- user"
    everyone, alone = (embed(demo, tmp_path / who, metapaths, f"embed.export={who}") for who in ("all", "stories"))
    assert np.array_equal(stacked(everyone), stacked(alone))


def test_ranks_do_not_change_the_factorisation(cascades, tmp_path):
    one, three = (embed(cascades, tmp_path / str(ranks), ranks=ranks) for ranks in (None, 3))
    assert all(np.array_equal(stacked(one, kind), stacked(three, kind)) for kind in ("story", "user"))


def test_walks_follow_only_a_random_start_or_a_request(small, tmp_path):
    def steps(name, *overrides):
        return embed(small, tmp_path / name, *overrides).metrics["timing"]["walk_steps"]

    assert steps("default") == 0
    assert (
        steps("random", "embed.init=random") == steps("asked", "embed.epochs=2") > steps("few", "embed.max_walks=9") > 0
    )


def test_the_demo_learns_its_planted_signal(demo, tmp_path):
    # Each of the three signals labels a third of the 90 test stories, so missing one would leave about 0.75.
    assert train(demo, tmp_path, "split.kind=given").metrics["test"]["accuracy"] > 0.92


def test_the_factorisation_is_as_good_as_gensim_on_twitter(data, tmp_path):
    hearsay("import", "glan", data / "twitter15", "-o", tmp_path / "c.h5")
    labels = dump("walks", tmp_path / "c.h5", tmp_path / "dump.h5", "embed.epochs=0", config="mglan-paper")["labels"]
    assert probe(stacked(embed(tmp_path / "c.h5", tmp_path / "run", "graph.scope=all", config="mglan")), labels) > 0.56
