"""Running a tree engine and scikit-learn on the same rows, and comparing their random answers."""

from itertools import combinations, product

import numpy as np
from sklearn.base import clone

from tests.scoring.cases import make_fits


def holdout(n_rows):
    """Every third row is held out."""
    rows = np.arange(n_rows)
    return rows[rows % 3 > 0], rows[::3]


def engine_output(engine, X, y, split, n_classes, seed=0):
    fits = make_fits(X, y, [split], n_classes, seed=seed)
    return engine(fits).predict([tuple(range(X.shape[1]))], ())[0]


def sklearn_output(model, method, X, y, split, seed=0):
    """Shaped as an engine's output, for a fit that holds every class."""
    train, test = split
    model = clone(model).set_params(random_state=seed).fit(X[train], y[train])
    output = np.atleast_2d(getattr(model, method)(X[test]).T)
    return output[1:] if len(output) == 2 else output


def _distance(pairs):
    return np.sqrt(np.mean([(a - b) ** 2 for a, b in pairs]))


def assert_like_another_seed(ours, theirs, slack):
    """Our runs are at most `slack` times as far from theirs as those are from each other."""
    assert _distance(product(ours, theirs)) <= slack * _distance(combinations(theirs, 2)) + 1e-9
