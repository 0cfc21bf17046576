import itertools

import h5py
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
from support import hearsay


def texts(column):
    data = column["bytes"][:].tobytes()
    return [data[begin:end].decode() for begin, end in itertools.pairwise(column["offsets"][:])]


def generate(tmp_path, *args):
    hearsay("synth", *args, "-o", tmp_path / "c.h5")
    return h5py.File(tmp_path / "c.h5")


def test_each_demo_story_shows_its_label_in_one_place(demo):
    with h5py.File(demo) as corpus:
        labels, tags = np.array(texts(corpus["stories/label"])), np.array(texts(corpus["stories/tags"]))
        train = corpus["stories/split"][:] == 1
        spans = list(itertools.pairwise(corpus["stories/post_offsets"][:]))
        said, kinds, users = texts(corpus["posts/text"]), corpus["posts/kind"][:], corpus["posts/user"][:]
        views = {
            "text": texts(corpus["stories/text"]),
            "replies": [" ".join(said[i] for i in range(*span) if kinds[i] == 2) for span in spans],
            "spreaders": [" ".join(f"u{user}" for user in users[slice(*span)] if user >= 0) for span in spans],
        }
    for view, documents in views.items():
        assert "" in documents
        features = TfidfVectorizer().fit_transform(documents)
        right = LinearSVC().fit(features[train], labels[train]).predict(features) == labels
        assert right[~train & (tags == view)].mean() > 0.95
        assert right[~train & (tags != view)].mean() < 0.4


def test_the_seed_decides_the_corpus(tmp_path, demo):
    for seed, same in ((0, True), (1, False)):
        hearsay("synth", "demo", "--seed", seed, "-o", tmp_path / "c.h5")
        assert ((tmp_path / "c.h5").read_bytes() == demo.read_bytes()) == same


def test_weibo_has_the_papers_proportions(tmp_path):
    with generate(tmp_path, "weibo", "--scale", 0.125) as corpus:
        story, user = corpus["posts/story"][:], corpus["posts/user"][:]
        assert (story.max() + 1, len(story), len(corpus["users/created"])) == (
            4664 // 8,
            3_805_656 // 8,
            2_746_818 // 8,
        )
        assert all(texts(corpus["stories/text"]))
    stories_of_user = np.bincount(np.unique(user << 20 | story) >> 20)
    assert stories_of_user.min() == 1
    assert (stories_of_user == 1).mean() == pytest.approx(0.87, abs=0.005)
    assert stories_of_user.max() > 50
    assert np.bincount(story).max() > 20 * np.median(np.bincount(story))


def test_health_has_the_papers_proportions(tmp_path):
    with generate(tmp_path, "health", "--scale", 0.2) as corpus:
        assert list(np.bincount(corpus["posts/kind"][:])) == [384_073 // 5, 120_709 // 5, 27_601 // 5]
        fake = np.array(texts(corpus["stories/label"])) == "fake"
        assert (len(fake), fake.sum()) == (1690 // 5, 472 // 5)
        assert np.array_equal(corpus["stories/rating"][:] < 3, fake)
        followers = np.diff(corpus["follows/by_followee/offsets"][:])
    assert followers.mean() == pytest.approx(500, rel=0.05)
    assert followers.max() > 10 * np.median(followers)


@pytest.mark.parametrize("arguments", [["wiebo"], ["demo", "--scale", 0]])
def test_bad_arguments_are_refused(tmp_path, arguments):
    assert str(arguments[-1]) in hearsay("synth", *arguments, "-o", tmp_path / "c.h5", status=2).stderr
    assert not list(tmp_path.iterdir())
