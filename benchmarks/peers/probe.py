"""The quality of an embedding: how well a linear model tells the stories' labels from their vectors."""

import numpy as np


def probe(vectors: np.ndarray, labels: np.ndarray) -> float:
    """A negative label marks a story that has none."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
    from sklearn.preprocessing import normalize

    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    model, known = LogisticRegression(C=10, max_iter=1000), labels >= 0
    return float(cross_val_score(model, normalize(vectors[known]), labels[known], cv=folds).mean())
