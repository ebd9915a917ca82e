"""What the tree engines share: one fit at a time, with each column sorted once per batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fibe.arrays import Floats, Ints, Subset
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.engine import Fits, pack_subsets

Rows = NDArray[np.uint32]
Values = NDArray[np.float32]

_LARGEST = float(np.finfo(np.float32).max)


class Sample(NamedTuple):
    """One fit's view of the columns that a batch of subsets uses.

    Attributes
    ----------
    values : ndarray of shape (n_columns, n_rows + n_queries)
        Training rows, then queries. Single precision, which is all scikit-learn's trees see.
    orders : ndarray of shape (n_columns, n_rows)
        The training rows by rising value.
    identities : ndarray of shape (n_columns,)
        Each column's place in the whole table. Random choices among columns rest on these, so
        they do not depend on what else is in the batch.
    targets : ndarray of shape (n_rows,)
    responses : ndarray of shape (n_outputs, n_rows)
        What a leaf averages: the outcome, or an indicator for each output's class.
    seed : int
    """

    values: Values
    orders: Rows
    identities: Ints
    targets: Floats
    responses: Floats
    seed: int


class Batch(NamedTuple):
    """Packed subsets and their base, as positions among a `Sample`'s columns."""

    members: Ints
    starts: Ints
    base: Ints
    width: int  # of the widest subset


@kernel(inline=True)
def subset_at(batch: Batch, index: int) -> Ints:
    """One subset of a batch."""
    return batch.members[batch.starts[index] : batch.starts[index + 1]]


class PresortedEngine(ABC):
    """An engine for a model made of trees. Nothing is kept from one call to the next."""

    def __init__(self, fits: Fits) -> None:
        self._fits = fits
        self._seeds = np.random.default_rng(fits.seed).integers(2**62, size=len(fits)).tolist()

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        """Make every fit on every subset, and predict the queries: see `Engine`."""
        fits = self._fits
        members, starts = pack_subsets([*subsets, base])
        used, members = np.unique(members, return_inverse=True)
        width = max(map(len, subsets), default=0)
        batch = Batch(members, starts[:-1], members[starts[-2] :], width)
        outputs = np.empty((len(subsets), fits.n_outputs, len(fits.queries)))
        for fit in range(len(fits)):
            part = outputs[:, :, fits.query_starts[fit] : fits.query_starts[fit + 1]]
            if part.size:
                out = np.zeros(part.shape)
                self._predict_fit(self._sample(fit, used), batch, out)
                part[:] = out
        return outputs

    @abstractmethod
    def _predict_fit(self, sample: Sample, batch: Batch, out: Floats) -> None:
        """Fill `out`, which is all zeros, with one fit's outputs."""

    def _sample(self, fit: int, used: Ints) -> Sample:
        fits = self._fits
        training = slice(fits.starts[fit], fits.starts[fit + 1])
        queries = fits.queries[fits.query_starts[fit] : fits.query_starts[fit + 1]]
        targets = fits.targets[training].astype(np.float64)
        table = fits.columns[used[:, None], np.concatenate([fits.rows[training], queries])]
        values = table.clip(-_LARGEST, _LARGEST, out=table).astype(np.float32, order="C")
        orders = values[:, : len(targets)].argsort(kind="stable").astype(np.uint32, order="C")
        return Sample(values, orders, used, targets, self._responses(targets), self._seeds[fit])

    def _responses(self, targets: Floats) -> Floats:
        n_classes = self._fits.n_classes
        if n_classes > 2:
            return (targets == np.arange(n_classes)[:, None]).astype(np.float64)
        return targets[None, :]
