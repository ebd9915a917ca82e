"""What an engine is: the part of a scorer that fits one model to many subsets of columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fibe.arrays import Floats, Ints, Subset


@dataclass(frozen=True)
class Fits:
    """The fits that every subset needs (usually one per fold), packed end to end.

    Fit ``f`` learns from ``rows[starts[f]:starts[f + 1]]`` and predicts the rows
    ``queries[query_starts[f]:query_starts[f + 1]]``. All arrays are C-contiguous.

    Attributes
    ----------
    columns : ndarray of shape (n_columns, n_rows)
        The table, one column after another. Finite, but not always standardised.
    rows : ndarray
        Training rows. Oversampling makes them repeat within a fit.
    targets : ndarray
        One per entry of `rows`: the outcome, or a class code from 0. With classes, each fit
        holds at least two of them, though not always all.
    weights : ndarray
        One per entry of `rows`: the factor on a support vector machine's C. All ones for
        other models.
    queries : ndarray
        Rows to predict. They may include training rows.
    n_classes : int
        0 for regression. Always 2 for a lone support vector machine, because the scorer
        turns more classes into several two-class fits.
    seed : int
        Fixes every random draw.
    """

    columns: Floats
    rows: Ints
    targets: Floats
    weights: Floats
    starts: Ints
    queries: Ints
    query_starts: Ints
    n_classes: int
    seed: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def n_outputs(self) -> int:
        """One output for regression or two classes, otherwise one per class."""
        return self.n_classes if self.n_classes > 2 else 1


class Engine(Protocol):
    """Built once from a `Fits`, used by one thread."""

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        """Make every fit on every subset, and predict the queries.

        Parameters
        ----------
        subsets : sequence of tuples of column indices
            Each is sorted and not empty. Sizes may differ.
        base : tuple of column indices
            A hint for warm starts: the subsets add columns to it or drop columns from it.
            Empty when they are unrelated. One step may come as several calls with the same
            base, and an answer never depends on how the step was divided.

        Returns
        -------
        ndarray of shape (n_subsets, n_outputs, n_queries)
            What the scikit-learn estimator gives: `predict` for regression, `predict_proba`
            for a forest or tree, otherwise `decision_function`. With two classes, the one
            output speaks for class 1. A class absent from a fit gets probability 0, or a
            decision value below every other class's.
        """


def offsets(parts: Sequence[Sequence[int] | np.ndarray]) -> Ints:
    """Where each part starts when they are laid end to end, and where the last one ends."""
    return np.array([0, *map(len, parts)], dtype=np.int64).cumsum()


def pack_subsets(subsets: Sequence[Subset]) -> tuple[Ints, Ints]:
    """Subsets as compiled code takes them: their columns end to end, and their offsets."""
    members = np.array([column for subset in subsets for column in subset], dtype=np.int64)
    return members, offsets(subsets)
