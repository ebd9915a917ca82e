"""Tables that strain a solver, and a plain way to build the fits for an engine."""

import numpy as np

from fibe.scoring.engine import Fits, offsets


def make_fits(X, y, folds, n_classes, weights=None, seed=0):
    """One fit per (train, test) pair. `weights` holds one value per row of X."""
    trains, tests = zip(*folds, strict=True)
    rows = np.concatenate(trains).astype(np.int64)
    return Fits(
        columns=np.ascontiguousarray(np.transpose(X), dtype=float),
        rows=rows,
        targets=np.asarray(y, dtype=float)[rows],
        weights=np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=float)[rows],
        starts=offsets(trains),
        queries=np.concatenate(tests).astype(np.int64),
        query_starts=offsets(tests),
        n_classes=n_classes,
        seed=seed,
    )


def _outcome(signal, n_classes):
    """The signal itself, or classes of equal size cut from it."""
    if n_classes == 0:
        return signal / signal.std()
    return signal.argsort().argsort() * n_classes // len(signal)


def ordinary(n_classes, n_rows=120, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    return X, _outcome(1.5 * X[:, 0] - X[:, 1] + noise * rng.normal(size=n_rows), n_classes)


def _constant_column(n_classes):
    X, y = ordinary(n_classes)
    X[:, 2] = 3.0
    return X, y


def _duplicate_columns(n_classes):
    X, y = ordinary(n_classes)
    X[:, 2] = X[:, 0]
    return X, y


def _separable(n_classes):
    X, y = ordinary(n_classes, noise=0)
    X[:, 0] = 0.1 * X[:, 0] + 3 * y
    return X, y


def _ties(n_classes):
    X, y = ordinary(n_classes)
    return np.round(X.clip(-1, 1)), np.round(y)


def _unscaled(n_classes):
    X, y = ordinary(n_classes)
    return X * [10, 0.05, 3, 1, 0.001] + [140, 4, 70, 0, 0], y


HARD_TABLES = {
    "ordinary": ordinary,
    "constant column": _constant_column,
    "duplicate columns": _duplicate_columns,
    "separable": _separable,
    "ties": _ties,
    "tiny folds": lambda n_classes: ordinary(n_classes, n_rows=12),
    "unscaled": _unscaled,
}
