"""The filters' scores, for the scikit-learn selectors and the Spark stages."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.selectors.columns import Matrix, average_ranks, quantile_bins, tallies, tally
from fibe.selectors.moments import moments_of

Scorer = Callable[[Matrix, Floats], Floats]


def pearson(X: Matrix, y: Floats) -> Floats:
    """Return each column's absolute Pearson correlation with `y`; 0 if it is constant."""
    return moments_of(X, y).correlations()


def spearman(X: Matrix, y: Floats) -> Floats:
    """Return each column's absolute Spearman correlation with `y`; 0 if it is constant."""
    middle = (len(y) + 1) / 2
    label = tally(y, slice(None), len(y))
    label_ranks = (average_ranks(label.counts) - middle)[label.levels]
    label_spread = np.linalg.norm(label_ranks)
    scores = np.zeros(X.shape[1])
    for index, column in enumerate(tallies(X)):
        if len(column.counts) == 1:
            continue
        ranks = average_ranks(column.counts) - middle
        spread = np.sqrt(column.counts @ ranks**2)
        if column.zero is not None:
            # The label's ranks sum to 0, so this shift only makes the implied rows drop out.
            ranks -= ranks[column.zero]
        scores[index] = ranks[column.levels] @ label_ranks[column.rows] / (spread * label_spread)
    return np.minimum(np.abs(scores), 1.0)


CORRELATIONS: dict[str, Scorer] = {"spearman": spearman, "pearson": pearson}


def gini_gain(X: Matrix, y: Floats, n_bins: int | None) -> Floats:
    """Return the fall in the Gini impurity of the classes `y` once a column's bin is known."""
    gains = [
        table.cells @ (table.cells / table.bins[table.bin_of_cell]) - table.classes @ table.classes
        for table in _cross_tables(X, y, n_bins)
    ]
    return np.maximum(gains, 0.0)


def information_gain(X: Matrix, y: Floats, n_bins: int | None) -> Floats:
    """Return the mutual information of each binned column and the classes `y`, in bits."""
    gains = [
        _entropy(table.bins) + _entropy(table.classes) - _entropy(table.cells)
        for table in _cross_tables(X, y, n_bins)
    ]
    return np.maximum(gains, 0.0)


def probe_score(scorer: Scorer, y: Floats, seed: int) -> float:
    """Score a column of pure noise. It meets the labels sorted, so row order cannot matter."""
    probe = np.random.default_rng(seed).integers(10_000, size=(len(y), 1)).astype(np.float64)
    return float(scorer(probe, np.sort(y))[0])


class _CrossTable(NamedTuple):
    """Shares of all rows by bin and class. Only cells that hold a row need be listed."""

    cells: Floats
    bin_of_cell: Ints
    bins: Floats
    classes: Floats


def _cross_tables(X: Matrix, y: Floats, n_bins: int | None) -> Iterator[_CrossTable]:
    _, classes, class_sizes = np.unique(y, return_inverse=True, return_counts=True)
    n_rows, n_classes = len(y), len(class_sizes)
    for column in tallies(X):
        bins = quantile_bins(column.counts, n_bins)
        stored_classes = classes[column.rows]
        keys = bins[column.levels] * n_classes + stored_classes
        keys, cells = np.unique(keys, return_counts=True)
        if column.zero is not None:
            implied = class_sizes - np.bincount(stored_classes, minlength=n_classes)
            implied_keys = bins[column.zero] * n_classes + np.arange(n_classes)
            keys, cell = np.unique(np.append(keys, implied_keys), return_inverse=True)
            cells = np.bincount(cell, np.append(cells, implied))
        bin_sizes = np.bincount(bins, column.counts)
        yield _CrossTable(
            cells / n_rows, keys // n_classes, bin_sizes / n_rows, class_sizes / n_rows
        )


def _entropy(shares: Floats) -> float:
    shares = shares[shares > 0]
    return float(-shares @ np.log2(shares))
