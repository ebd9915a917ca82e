"""Sums over rows that give Pearson's correlation, and that can be pooled across batches."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fibe.arrays import Floats
from fibe.selectors.columns import Matrix, by_column

_CELLS_IN_CACHE = 2**17


@dataclass(frozen=True)
class Moments:
    """Statistics of each feature, followed by those of the label, which come last."""

    n_rows: int
    lowest: Floats
    highest: Floats
    mean: Floats
    squares: Floats  # sum of squared deviations from the mean
    products: Floats  # sum of deviations times the label's deviations

    def __add__(self, other: "Moments") -> "Moments":
        """Pool two sets of rows. Sums stay centred, so a large offset costs no precision."""
        n_rows = self.n_rows + other.n_rows
        gap = other.mean - self.mean
        weight = self.n_rows * other.n_rows / n_rows
        return Moments(
            n_rows,
            np.minimum(self.lowest, other.lowest),
            np.maximum(self.highest, other.highest),
            self.mean + gap * (other.n_rows / n_rows),
            self.squares + other.squares + weight * gap * gap,
            self.products + other.products + weight * gap * gap[-1],
        )

    def correlations(self) -> Floats:
        """Return each feature's absolute correlation with the label; 0 if it is constant."""
        spread = np.sqrt(self.squares) * np.sqrt(self.squares[-1])
        varies = (self.lowest < self.highest) & (spread > 0)
        ratio = np.divide(self.products, spread, out=np.zeros_like(spread), where=varies)
        return np.minimum(np.abs(ratio[:-1]), 1.0)

    def magnitudes(self) -> Floats:
        """Return each feature's largest absolute value."""
        return np.maximum(-self.lowest, self.highest)[:-1]


def moments_of(X: Matrix, y: Floats) -> Moments:
    """Take the moments of at least one row of features `X` and label `y`."""
    if not isinstance(X, np.ndarray):
        return _sparse_moments(by_column(sparse.hstack([X, sparse.coo_array(y[:, None])])), y)
    step = max(64, _CELLS_IN_CACHE // X.shape[1])
    parts = (
        _dense_moments(np.column_stack([X[start : start + step], y[start : start + step]]))
        for start in range(0, len(y), step)
    )
    return sum(parts, next(parts))


def _dense_moments(table: Floats) -> Moments:
    """Summarise a table that ends in the label, centring it in place."""
    lowest, highest, mean = table.min(axis=0), table.max(axis=0), table.mean(axis=0)
    table -= mean
    squares = np.einsum("ij,ij->j", table, table)
    products = np.einsum("ij,i->j", table, table[:, -1])
    return Moments(len(table), lowest, highest, mean, squares, products)


def _sparse_moments(table: sparse.csc_array, y: Floats) -> Moments:
    """Summarise a table that ends in the label `y`, without filling in its zeros."""
    n_rows, width = table.shape
    n_stored = np.diff(table.indptr)
    column = np.repeat(np.arange(width), n_stored)
    mean = np.bincount(column, table.data, width) / n_rows
    deviations, label = table.data - mean[column], y - y.mean()
    stored_label = label[table.indices]
    implied_label = label.sum() - np.bincount(column, stored_label, width)
    return Moments(
        n_rows,
        table.min(axis=0).toarray().ravel(),
        table.max(axis=0).toarray().ravel(),
        mean,
        np.bincount(column, deviations**2, width) + (n_rows - n_stored) * mean**2,
        np.bincount(column, deviations * stored_label, width) - implied_label * mean,
    )
