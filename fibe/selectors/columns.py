"""Ranks and quantile bins of a column, whose zeros a sparse matrix may leave out."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from fibe.arrays import Floats, Ints

Matrix: TypeAlias = Floats | sparse.sparray


class Tally(NamedTuple):
    """A column as its distinct values, which are numbered in rising order."""

    counts: Ints  # how many rows hold each distinct value
    rows: Ints | slice  # the rows that are stored; the others hold zero
    levels: Ints  # the number of each stored row's value
    zero: int | None  # the number of the value zero, if some rows are not stored


def tally(values: Floats, rows: Ints | slice, n_rows: int) -> Tally:
    """Count the distinct values of a column that holds `values` at `rows` and zero elsewhere."""
    n_implied = n_rows - len(values)
    if n_implied:
        values = np.append(values, 0.0)
    _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
    if not n_implied:
        return Tally(counts, rows, levels, None)
    counts[levels[-1]] += n_implied - 1
    return Tally(counts, rows, levels[:-1], int(levels[-1]))


def tallies(X: Matrix) -> Iterator[Tally]:
    """Tally each column in turn. The cost follows the number of stored values."""
    n_rows = X.shape[0]
    if isinstance(X, np.ndarray):
        for values in X.T:
            yield tally(values, slice(None), n_rows)
        return
    X = by_column(X)
    for start, stop in zip(X.indptr[:-1], X.indptr[1:], strict=True):
        yield tally(X.data[start:stop], X.indices[start:stop], n_rows)


def by_column(X: sparse.sparray) -> sparse.csc_array:
    """Copy a sparse matrix into column order, with one entry for each cell."""
    X = sparse.csc_array(X, copy=True)
    X.sum_duplicates()
    return X


def average_ranks(counts: Ints) -> Floats:
    """Rank the distinct values of a column from 1; tied rows share the mean of their ranks."""
    return np.cumsum(counts) - (counts - 1) / 2


def quantile_bins(counts: Ints, n_bins: int | None) -> Ints:
    """Put the distinct values of a column into at most `n_bins` bins of about equal size.

    Parameters
    ----------
    counts : ndarray of shape (n_distinct,)
        How many rows hold each distinct value, in rising order of value.
    n_bins : int or None
        With None, or with no more distinct values than this, each value is its own bin.

    Returns
    -------
    ndarray of shape (n_distinct,)
        The bin of each value, which is the number of bin edges strictly below it.
    """
    levels = np.arange(len(counts))
    if n_bins is None or len(counts) <= n_bins:
        return levels
    last_positions = np.cumsum(counts)
    positions = -(-np.arange(1, n_bins) * last_positions[-1] // n_bins)  # rounded up
    edges = np.searchsorted(last_positions, positions)
    # An edge at the maximum would part nothing, and a score with a ceiling would get one bin.
    return np.searchsorted(np.unique(np.minimum(edges, len(counts) - 2)), levels)
