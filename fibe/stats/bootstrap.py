"""The pooled bootstrap of held-out predictions, over rows or patients.

Every measure is written as a function of sums over rows. A resample is then only a count for
each patient, and one matrix product gives the sums of all resamples.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from fibe.arrays import Floats
from fibe.stats.intervals import ROUNDING, Estimate

MAX_UNITS = 5000
MAX_KNOTS = 160
_TAIL = 0.025


class Bootstrap:
    """Resamples of a set of rows, drawn once and shared by all measures on those rows.

    The predictions are resampled and no model is refitted, so the intervals are conditional
    on the fitted models. For out-of-fold predictions they are therefore somewhat too narrow.

    Above `MAX_UNITS` rows or patients, these are dealt at random into that many blocks and
    the blocks are resampled. Blocks are as independent as their members, so this estimates
    the same sampling distribution at a bounded cost.

    Parameters
    ----------
    n_rows : int
        Rows to resample, at least one. Give each row once, even after repeated folds.
    groups : array-like of shape (n_rows,), optional
        The patient of each row, with none missing. Patients are drawn with all their rows.
    seed : int
    n_resamples : int

    Attributes
    ----------
    units : ndarray of shape (n_rows,)
        Each row's patient, numbered from 0; without groups, the row's own number.
    n_units : int
    is_grouped : bool
        Whether some patient has several rows.
    method : str
        What was done, blocks included, as a phrase for a report to print.
    """

    def __init__(
        self, n_rows: int, groups: ArrayLike | None = None, seed: int = 0, n_resamples: int = 2000
    ) -> None:
        rng = np.random.default_rng(seed)
        rows = np.arange(n_rows)
        self.units = rows if groups is None else pd.factorize(np.asarray(groups))[0]
        self.n_units = int(self.units.max()) + 1
        self.is_grouped = self.n_units < n_rows

        n_blocks = min(self.n_units, MAX_UNITS)
        drawn = "groups" if self.is_grouped else "rows"
        blocks = self.units
        if n_blocks < self.n_units:
            blocks = rng.permutation(self.n_units)[self.units] % n_blocks
            drawn = f"{n_blocks:,} random blocks of {drawn}"
        self.method = (
            f"percentile bootstrap with {n_resamples:,} resamples of {drawn}, "
            "conditional on the fitted models"
        )
        self._members = sparse.csr_array((np.ones(n_rows), (rows, blocks)))
        self._counts = np.ones((n_blocks, 1 + n_resamples))
        for column in range(1, 1 + n_resamples):
            self._counts[:, column] = np.bincount(
                rng.integers(n_blocks, size=n_blocks), minlength=n_blocks
            )

    def sums(self, values: ArrayLike | sparse.sparray) -> Floats:
        """Add up each of several quantities over the rows of the sample and of each resample.

        Parameters
        ----------
        values : array-like or sparse array of shape (n_quantities, n_rows)

        Returns
        -------
        ndarray of shape (n_quantities, 1 + n_resamples)
            The first column is for the sample itself.
        """
        quantities = values if sparse.issparse(values) else np.asarray(values, dtype=float)
        return (quantities @ self._members) @ self._counts

    def co_moments(self, x: Floats, y: Floats) -> Floats:
        """Return the sum of (x - mean x)(y - mean y) in the sample and in each resample."""
        x, y = x - x.mean(), y - y.mean()
        n, sum_x, sum_y, products = self.sums([np.ones_like(x), x, y, x * y])
        return products - sum_x * sum_y / n

    def spreads(self, x: Floats) -> Floats:
        """Return `co_moments(x, x)`, with exactly 0 where x varies only by rounding."""
        squares = self.co_moments(x, x)
        noise = ROUNDING * squares[0] + len(x) * (ROUNDING * x.mean()) ** 2
        return np.where(squares > noise, squares, 0)

    def estimate(self, values: Floats, why_undefined: str) -> Estimate:
        """Turn a measure's values into its estimate and percentile interval.

        The interval is widened, if need be, to hold the estimate. It is NaN if over 2.5% of
        the resamples give NaN, and one end is NaN if that many are infinite on its side.

        Parameters
        ----------
        values : ndarray of shape (1 + n_resamples,)
            The measure on the sample, then on each resample.
        why_undefined : str
            What makes the measure NaN or infinite, for `Estimate.reason`.
        """
        estimate, draws = float(values[0]), values[1:]
        if not math.isfinite(estimate):
            return Estimate.undefined(why_undefined)
        if self.n_units < 2:
            return Estimate(estimate, math.nan, math.nan, "there is only one patient")
        too_often = f"in too many resamples {why_undefined}"
        if np.isnan(draws).mean() > _TAIL:
            return Estimate(estimate, math.nan, math.nan, too_often)
        low, high = np.nanquantile(draws, [_TAIL, 1 - _TAIL], method="nearest").tolist()
        return Estimate(
            estimate,
            min(low, estimate) if math.isfinite(low) else math.nan,
            max(high, estimate) if math.isfinite(high) else math.nan,
            None if math.isfinite(high - low) else too_often,
        )


def on_knots(values: Floats) -> tuple[Floats, sparse.csr_array]:
    """Share each row between the two nearest of a few knots, so that sums stay few.

    With at most `MAX_KNOTS` distinct values each is a knot, and nothing is approximated.
    Otherwise the sum of a function over the knots is that of its linear interpolant over
    the rows.

    Returns
    -------
    knots : ndarray of shape (n_knots,)
        Observed values in rising order: some at even ranks, some at even distances.
    shares : sparse array of shape (n_knots, n_rows)
        Each column adds up to 1.
    """
    knots = np.unique(values)
    if len(knots) > MAX_KNOTS:
        by_rank = np.linspace(0, len(knots) - 1, MAX_KNOTS // 2).astype(int)
        marks = np.linspace(knots[0], knots[-1], MAX_KNOTS // 2)
        knots = knots[np.union1d(by_rank, np.searchsorted(knots, marks))]
    positions = np.interp(values, knots, np.arange(len(knots)))
    below, above = np.floor(positions).astype(int), np.ceil(positions).astype(int)
    upper_share = positions - below
    rows = np.arange(len(values))
    entries = np.r_[1 - upper_share, upper_share], (np.r_[below, above], np.r_[rows, rows])
    return knots, sparse.csr_array(entries, shape=(len(knots), len(values)))
