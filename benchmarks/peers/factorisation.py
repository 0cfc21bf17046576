"""factorisation.py CORPUS OUT seed=N: embeds the stories by sparse factorisation in SciPy, and saves their vectors.

It imports nothing else of this package, so that its start-up is that of a plain script.
"""

import sys

import h5py
import numpy as np
from scipy import linalg, sparse

DIMENSIONS, NEGATIVES = 256, 3


def spread(corpus: h5py.File) -> sparse.csr_array:
    """Stories by users, weighted by how soon each first posted. Every post must have a time and a user."""
    origins, authors = corpus["stories/time"][:], corpus["stories/author"][:]
    stories, users = corpus["posts/story"][:], corpus["posts/user"][:]
    weights = 1 / (np.maximum(corpus["posts/time"][:] - origins[stories], 0) / 60_000 + 1)
    authored = np.flatnonzero(authors >= 0)
    stories, users = np.r_[authored, stories], np.r_[authors[authored], users]
    weights = np.r_[np.ones(len(authored)), weights].astype(np.float32)
    width = len(corpus["users/created"])
    _, earliest = np.unique(stories * width + users, return_index=True)
    return sparse.csr_array((weights[earliest], (stories[earliest], users[earliest])), (len(origins), width))


def stochastic(rows: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / np.maximum(rows.sum(1), 1e-30)) @ rows


def factorise(edges: sparse.csr_array, seed: int) -> np.ndarray:
    """U√Σ of log(PMI / negatives)'s positive entries, by a randomised SVD, and then one step of smoothing."""
    steps = stochastic(edges) @ stochastic(edges.T.tocsr())
    scores = steps @ sparse.diags_array(edges.sum() / (NEGATIVES * np.maximum(edges.sum(1), 1e-30)))
    scores.data = np.log(np.maximum(scores.data, 1))
    scores.eliminate_zeros()
    sketch = np.random.default_rng(seed).standard_normal((scores.shape[0], DIMENSIONS), np.float32)
    basis = linalg.qr(scores @ sketch, mode="economic")[0]
    basis = linalg.qr(scores @ (scores.T @ basis), mode="economic")[0]
    left, values, _ = linalg.svd((scores.T @ basis).T, full_matrices=False)
    vectors = basis @ left * np.sqrt(values)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    steps.setdiag(0)
    return np.asarray(vectors + stochastic(steps) @ vectors)


if __name__ == "__main__":
    with h5py.File(sys.argv[1]) as corpus, h5py.File(sys.argv[2], "w") as out:
        out["story/vector"] = factorise(spread(corpus), int(sys.argv[3].removeprefix("seed=")))
