"""SOMPS-Net's features in NumPy and SciPy, from a corpus file with a given split and a file of word vectors.

Its tokeniser is one regular expression, which agrees with Hearsay's only on plain words. It makes no cutoff, takes
publishers' standing from ratings alone, and draws other folds for it.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

from peers.dumps import TRAIN

KINDS = ["share", "repost", "reply"]
FLAGS = ["protected", "verified", "geo_enabled", "default_profile", "default_image"]
COUNTS = ["followers", "friends", "listed", "favourites", "max_posts_a_day", "statuses"]
NO_TIME = np.iinfo(np.int64).min
HOUR, DAY = 3.6e6, 8.64e7
TOKEN, HASHTAG = re.compile(r"\w+|[^\w\s]"), re.compile(r"(?<![\w/&])#(\w+)")


@dataclass
class Features:
    """By story; the lists are by branch."""

    counts: np.ndarray
    standing: np.ndarray
    names: np.ndarray
    links: list[np.ndarray]
    activity: list[np.ndarray]
    text: list[np.ndarray]


def read_texts(group: h5py.Group) -> list[str]:
    letters = group["bytes"][()].tobytes()
    return [letters[begin:end].decode() for begin, end in pairwise(group["offsets"][()].tolist())]


def with_nan(values: np.ndarray, missing: int = -1) -> np.ndarray:
    return np.where(values == missing, np.nan, values)


class Corpus:
    def __init__(self, path: Path) -> None:
        with h5py.File(path) as file:
            stories, posts, users = file["stories"], file["posts"], file["users"]
            self.training = stories["split"][()] == TRAIN
            self.offsets, self.mention_offsets = stories["post_offsets"][()], stories["mention_offsets"][()]
            self.publisher, self.rating = read_texts(stories["publisher"]), stories["rating"][()]
            tags = read_texts(stories["tags"])
            self.tags = [set(tags[begin:end]) for begin, end in pairwise(stories["tag_offsets"][()])]
            self.story, self.user, self.kind = posts["story"][()], posts["user"][()], posts["kind"][()]
            self.time, self.likes = with_nan(posts["time"][()], NO_TIME), with_nan(posts["likes"][()])
            self.text, self.mentioned = read_texts(posts["text"]), file["mentions/user"][()]
            self.created = with_nan(users["created"][()], NO_TIME)
            words = [[len(text.split()) or np.nan for text in read_texts(users[n])] for n in ("description", "name")]
            columns = [with_nan(users[name][()]) for name in FLAGS + COUNTS]
            self.profiles = np.column_stack([*columns[: len(FLAGS)], *words, *columns[len(FLAGS) :]])
            described = self.profiles[:, len(FLAGS)]
            described[np.isnan(described) & ~np.isnan(self.profiles).all(1)] = 0
            self.followees = self.lists(file["follows/followee"][()], file["follows/offsets"][()])
            self.followers = self.lists(*(file[f"follows/by_followee/{name}"][()] for name in ("follower", "offsets")))

    @staticmethod
    def lists(users: np.ndarray, offsets: np.ndarray) -> sparse.csr_array:
        size = len(offsets) - 1
        return sparse.csr_array((np.ones(len(users), np.float32), users, offsets.astype(np.int32)), (size, size))


def connectivity(corpus: Corpus, users: np.ndarray) -> np.ndarray:
    def overlaps(sets: sparse.csr_array) -> np.ndarray:
        return (sets @ sets.T).toarray()

    followers, followees = corpus.followers[users], corpus.followees[users]
    mutual = followers.multiply(followees)
    anyhow = overlaps(followers + followees - mutual)
    union = anyhow.diagonal() + anyhow.diagonal()[:, None] - anyhow
    matrix = (overlaps(followers) + overlaps(followees) - overlaps(mutual)) / np.maximum(union, 1)
    np.fill_diagonal(matrix, 1)
    scales = matrix.sum(1) ** -0.5
    return scales[:, None] * matrix * scales


def standardise(rows: np.ndarray, training: np.ndarray, flags: int = 0) -> np.ndarray:
    seen = np.ma.masked_invalid(rows[training])
    deviations = seen.std(0).filled(0)
    scales = (deviations > 3e-5) / np.where(np.arange(rows.shape[1]) < flags, 1, np.maximum(deviations, 3e-5))
    varies = (seen.count(0) > 0) & (seen.count(0) < len(seen))
    return np.hstack([np.nan_to_num((rows - seen.mean(0).filled(0)) * scales), np.isnan(rows) & varies])


def crowds(corpus: Corpus, chosen: np.ndarray, seats: int, reposts: bool) -> tuple[np.ndarray, np.ndarray]:
    stories = len(corpus.training)
    links: np.ndarray = np.zeros((stories, seats, seats), np.float32)
    taken: np.ndarray = np.zeros((stories, seats), bool)
    rows = []
    for story, (begin, end) in enumerate(pairwise(corpus.offsets)):
        posts = begin + np.flatnonzero(chosen[begin:end] & (corpus.user[begin:end] >= 0))
        if len(posts) == 0:
            continue
        _, firsts, counts = np.unique(corpus.user[posts], return_index=True, return_counts=True)
        order = firsts.argsort()[:seats]
        users, times = corpus.user[posts[firsts[order]]], corpus.time[posts[firsts[order]]]
        links[story, : len(users), : len(users)] = connectivity(corpus, users)
        taken[story, : len(users)] = True
        days = np.maximum(times - corpus.created[users], 0) / DAY
        start = corpus.time[begin + (corpus.kind[begin:end] == 0).argmax()]
        last = np.maximum(times - start, 0) / HOUR if reposts else counts[order]
        profiles = corpus.profiles[users]
        rows.append(np.column_stack([profiles[:, :-1], profiles[:, -1] / np.maximum(days, 1), days, last]))
    raw = np.concatenate(rows)
    raw[:, len(FLAGS) :] = np.log1p(raw[:, len(FLAGS) :])
    activity = np.zeros((stories, seats, 2 * raw.shape[1]), np.float32)
    activity[taken] = standardise(raw, corpus.training[taken.nonzero()[0]], len(FLAGS))
    return links, activity


def mean_texts(corpus: Corpus, branches: list[np.ndarray], vectors: Path, settings: dict[str, str]) -> list[np.ndarray]:
    length = int(settings["model.max_tokens"])
    posts = np.flatnonzero(np.any(branches, 0))
    texts = [TOKEN.findall(corpus.text[post].lower())[:length] for post in posts]
    counts = Counter(chain.from_iterable(texts[i] for i in np.flatnonzero(corpus.training[corpus.story[posts]])))
    lines = (line.split(" ", 1) for line in vectors.read_text().splitlines())
    known = {word: rest for word, rest in lines if counts[word] >= int(settings["text.min_count"])}
    table, ids = np.loadtxt(known.values(), np.float32), {word: row for row, word in enumerate(known)}
    words = np.array([ids.get(word, -1) for word in chain.from_iterable(texts)])
    sizes = np.array([len(text) for text in texts])
    owners: np.ndarray = np.repeat(posts, sizes)
    slots = corpus.story[owners] * length + np.arange(len(words)) - np.repeat(sizes.cumsum() - sizes, sizes)
    stories, means = len(corpus.training), []
    for chosen in branches:
        kept = chosen[owners] & (words >= 0)
        entries = np.ones(kept.sum(), np.float32), (slots[kept], words[kept])
        bags = sparse.coo_array(entries, (stories * length, len(ids)))
        totals = np.bincount(corpus.story[posts[chosen[posts] & (sizes > 0)]], minlength=stories)
        means.append((bags @ table).reshape(stories, length, -1) / np.maximum(totals, 1)[:, None, None])
    return means


def counts_of(corpus: Corpus, story: int) -> list[float]:
    posts = slice(*corpus.offsets[story : story + 2])
    likes, times = (column[posts][~np.isnan(column[posts])] for column in (corpus.likes, corpus.time))
    return [
        *np.bincount(corpus.kind[posts], minlength=len(KINDS)),
        len({tag.lower() for text in corpus.text[posts] if "#" in text for tag in HASHTAG.findall(text)}),
        likes.sum() if len(likes) else np.nan,
        len(np.unique(corpus.mentioned[slice(*corpus.mention_offsets[story : story + 2])])),
        np.ptp(times) / DAY if len(times) else np.nan,
    ]


def standing(corpus: Corpus, shrinkage: float) -> np.ndarray:
    names, publisher = np.unique(corpus.publisher, return_inverse=True)
    folds = np.where(corpus.training, np.arange(len(publisher)) % 5, 5)
    averages = np.full(len(publisher), np.nan)
    for fold in range(6):
        seen = corpus.training & (folds != fold)
        sums, counts = (np.bincount(publisher[seen], weights, len(names)) for weights in (corpus.rating[seen], None))
        shrunk = np.where(counts > 0, (sums + shrinkage * corpus.rating[seen].mean()) / (counts + shrinkage), np.nan)
        averages[folds == fold] = shrunk[publisher[folds == fold]]
    return averages[:, None]


def one_hot(names: list[set[str]], training: np.ndarray, least: int, most: int) -> np.ndarray:
    counts = Counter(name for story in np.flatnonzero(training) for name in names[story] if name)
    kept = sorted((name for name in counts if counts[name] >= least), key=lambda name: (-counts[name], name))[:most]
    return np.array([[name in own for name in kept] for own in names], np.float32)


def compute(path: Path, vectors: Path, settings: dict[str, str]) -> Features:
    corpus = Corpus(path)
    shares = [KINDS.index(kind) for kind in settings["model.shares"].split(",")]
    branches = [np.isin(corpus.kind, shares), corpus.kind == KINDS.index("repost")]
    sharers = crowds(corpus, branches[0], int(settings["model.max_sharers"]), False)
    reposters = crowds(corpus, branches[1], int(settings["model.max_reposters"]), True)
    counts = np.log1p([counts_of(corpus, story) for story in range(len(corpus.training))])
    least = int(settings["model.min_stories"])
    tags = one_hot(corpus.tags, corpus.training, least, int(settings["model.max_tags"]))
    publishers = one_hot([{n} for n in corpus.publisher], corpus.training, least, int(settings["model.max_publishers"]))
    return Features(
        standardise(counts, corpus.training),
        standardise(standing(corpus, float(settings["model.shrinkage"])), corpus.training),
        np.hstack([tags, publishers]),
        [sharers[0], reposters[0]],
        [sharers[1], reposters[1]],
        mean_texts(corpus, branches, vectors, settings),
    )


def write_vectors(path: Path, vectors: Path, width: int = 100) -> Path:
    """Random vectors for the words of a generated corpus."""
    with h5py.File(path) as file:
        words = sorted(set(" ".join(read_texts(file["posts/text"])).split()))
    rows = np.random.default_rng(0).normal(0, 0.4, (len(words), width)).round(3).astype(str)
    vectors.write_text("".join(f"{word} {' '.join(row)}\n" for word, row in zip(words, rows, strict=True)))
    return vectors
