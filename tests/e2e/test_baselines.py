"""The baselines that every run is compared with, and the linear model as a model of its own."""

import re
from datetime import timedelta
from itertools import pairwise

import h5py
import numpy as np
import pytest
from collection import START, Collection
from runs import train
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from support import hearsay

GIVEN = "split.kind=given"


def reference_svm(stories, chinese=False):
    """The manual's definition in scikit-learn. A story is (part, label, text, replies, {user: weight})."""
    parts, labels, texts, replies, users = (np.array(column, dtype=object) for column in zip(*stories, strict=True))
    training = parts == "train"

    def tf_idf(documents, **options):
        return TfidfVectorizer(sublinear_tf=True, **options).fit(documents[training]).transform(documents)

    if chinese:
        blocks = [
            tf_idf(texts, analyzer="char", ngram_range=(1, 3)),
            tf_idf(replies, analyzer="char", ngram_range=(1, 2), min_df=2),
        ]
    else:
        blocks = [
            tf_idf(texts, analyzer="char_wb", ngram_range=(2, 5)),
            tf_idf(texts, token_pattern=r"@?\w+(?:'\w+)*", ngram_range=(1, 2)),
            tf_idf(replies, token_pattern=r"@?\w+(?:'\w+)*|[?!]", min_df=2),
        ]
    weighted = DictVectorizer().fit(users[training]).transform(users)
    blocks += [0.7 * normalize(weighted), 0.7 * normalize(weighted.sign())]
    features = sparse.hstack(blocks, format="csr")
    features.indices, features.indptr = features.indices.astype(np.int32), features.indptr.astype(np.int32)
    svm = LinearSVC(class_weight="balanced", random_state=0).fit(features[training], labels[training])
    return svm, features[parts == "test"], labels[parts == "test"]


def stories_of(made):
    for story in made.stories:
        posts = sorted((post for post in made.posts if post["story"] == story["id"]), key=lambda post: post["time"])
        users = {post["user"]: 1 / (1 + (post["time"] - story["time"]).seconds / 60) for post in reversed(posts)}
        yield story["split"], story["label"], story["text"], " ".join(p["text"] for p in posts if p["text"]), users


def in_chinese(text):
    return re.sub(r"[a-z]+(\d+) ?", lambda word: chr(0x4E00 + int(word[1]) + 100 * len(word[0])), text)


@pytest.mark.parametrize("chinese", [False, True], ids=["three classes", "two, in Chinese"])
def test_the_linear_model_is_scikit_learns(tmp_path, chinese):
    made = Collection()
    for story in made.stories[::7]:
        story["label"] = "true"
    if chinese:
        for story in made.stories:
            story |= {"text": in_chinese(story["text"]), "label": story["label"].replace("unverified", "false")}
        made.posts = [post | {"text": in_chinese(post["text"])} for post in made.posts if "any" not in post["user"]]
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", GIVEN, config="linear")
    svm, features, _ = reference_svm(list(stories_of(made)), chinese)
    margins, logs = svm.decision_function(features), np.log(run.probabilities("test"))
    expected = (margins[:, None] if chinese else margins[:, 1:] - margins[:, :1]).ravel()
    actual = (logs[:, 1:] - logs[:, :1]).ravel()
    # Calibration multiplies every margin by one number.
    assert actual * np.linalg.norm(expected) / np.linalg.norm(actual) == pytest.approx(expected, abs=0.01)
    assert run.metrics["baselines"]["linear"]["test"]["loss"] == run.metrics["test"]["loss"]


def test_on_twitter15_it_scores_as_scikit_learns(data, tmp_path):
    corpus = tmp_path / "twitter15.h5"
    hearsay("import", "glan", data / "twitter15", "-o", corpus)
    run = train(corpus, tmp_path / "run", GIVEN, config="linear")
    svm, features, labels = reference_svm(list(read_stories(corpus)))
    assert run.metrics["test"]["accuracy"] == pytest.approx(svm.score(features, labels), abs=0.015)
    assert np.mean(svm.predict(features) == [row["predicted"] for row in run.rows("test")]) > 0.98


def read_stories(corpus):
    with h5py.File(corpus) as file:

        def texts(column):
            content = file[f"{column}/bytes"][()].tobytes()
            return [content[begin:end].decode() for begin, end in pairwise(file[f"{column}/offsets"][()])]

        replies, users, times = texts("posts/text"), file["posts/user"][()], file["posts/time"][()]
        columns = file["stories/split"][()], texts("stories/label"), texts("stories/text"), file["stories/time"][()]
        for part, label, text, time, posts in zip(*columns, pairwise(file["stories/post_offsets"][()]), strict=True):
            spread = [post for post in range(*posts) if users[post] >= 0]
            weights = {str(users[post]): 1 / (1 + max(0, times[post] - time) / 60_000) for post in reversed(spread)}
            said = " ".join(reply for reply in replies[slice(*posts)] if reply != text)
            yield ["", "train", "validation", "test"][part], label, text, said, weights


def test_the_nearest_in_time_exposes_labels_that_follow_dates(tmp_path):
    made = Collection()
    made.posts = []
    for number, story in enumerate(made.stories):
        story["time"] = START + timedelta(days=400 * (number % 3), hours=number)
    made.part("test")[0]["time"] = START + timedelta(days=300)
    made.part("test")[1]["time"] = None
    scores = train(made.save(tmp_path / "tables"), tmp_path / "run", GIVEN, config="linear").metrics["baselines"]
    assert scores["nearest_in_time"]["test"]["confusion"] == [[3, 1, 0], [1, 3, 0], [0, 0, 4]]
    assert scores["largest_class"]["test"]["accuracy"] == pytest.approx(1 / 3)


def test_stories_with_no_times_texts_or_posts_on_more_ranks_than_stories(tmp_path):
    made = Collection(0)
    for label, part in [("a", "train"), ("b", "validation"), ("a", "test")]:
        made.add_story(text="", label=label, split=part, time=None)
    run = train(made.save(tmp_path / "tables"), tmp_path / "run", GIVEN, config="linear", ranks=3)
    assert set(run.metrics["baselines"]) == {"largest_class", "linear"}
    assert run.rows("test")[0]["predicted"] == "a"


def test_ranks_threads_and_seeds_change_no_bit(small, tmp_path):
    sampled = (GIVEN, "model.max_stories=20")
    one = train(small, tmp_path / "one", *sampled, config="linear")
    two = train(small, tmp_path / "two", *sampled, "threads=2", "seed=1", config="linear", ranks=2)
    assert "fitting to 20 of the 36 train stories" in one.done.stderr
    assert one.rows() == two.rows()
    assert one.metrics["baselines"] == two.metrics["baselines"]
