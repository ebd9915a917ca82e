"""95% intervals for cross-validated scores and for proportions.

None is clipped to a metric's range: the caller knows the range.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

Z_95 = float(special.ndtri(0.975))
ROUNDING = 1e-12  # scores closer than this count as equal


class Interval(NamedTuple):
    """The ends of a 95% interval, NaN where it is undefined."""

    low: float
    high: float


class Estimate(NamedTuple):
    """A measure and its 95% interval. `reason` explains any NaN, and is otherwise None."""

    estimate: float
    low: float
    high: float
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Estimate":
        """Return the estimate of a measure that has no value."""
        return cls(math.nan, math.nan, math.nan, reason)


class PairedDifference(NamedTuple):
    """A mean difference, its 95% interval, and the two-sided t test against zero."""

    mean: float
    low: float
    high: float
    t: float
    p: float


def corrected_t(scores: ArrayLike, test_to_train: float) -> Interval:
    """Return Nadeau and Bengio's interval for the mean of fold scores.

    Parameters
    ----------
    scores : array-like of shape (n_folds,)
        One score for each fold of each repeat.
    test_to_train : float
        Test size over training size: 1 / (K - 1) for K folds, repeated or not.

    Returns
    -------
    Interval
        NaN with fewer than two scores, or if any score is NaN.
    """
    values = np.asarray(scores, dtype=float)
    if len(values) < 2:
        return Interval(math.nan, math.nan)
    mean = float(values.mean())
    quantile = float(special.stdtrit(len(values) - 1, 0.975))
    margin = quantile * _corrected_error(values, test_to_train)
    return Interval(mean - margin, mean + margin)


def paired_difference(differences: ArrayLike, test_to_train: float) -> PairedDifference:
    """Test whether two procedures, scored on identical folds, differ.

    Parameters
    ----------
    differences : array-like of shape (n_folds,)
        One procedure's score minus the other's, fold by fold.
    test_to_train : float
        As in `corrected_t`.

    Returns
    -------
    PairedDifference
        If every difference is zero, t is 0 and p is 1. If they are all the same other
        number, or there is only one, their spread is unknown and all but the mean is NaN.
    """
    values = np.asarray(differences, dtype=float)
    mean = float(values.mean())
    if len(values) > 1 and np.abs(values).max() <= ROUNDING:
        return PairedDifference(0.0, 0.0, 0.0, 0.0, 1.0)
    if np.ptp(values) <= ROUNDING:
        return PairedDifference(mean, math.nan, math.nan, math.nan, math.nan)
    t = mean / _corrected_error(values, test_to_train)
    p = 2 * float(special.stdtr(len(values) - 1, -abs(t)))
    return PairedDifference(mean, *corrected_t(values, test_to_train), t, p)


def _corrected_error(values: ArrayLike, test_to_train: float) -> float:
    return math.sqrt((1 / np.size(values) + test_to_train) * np.asarray(values).var(ddof=1))


def wilson(successes: float, n: float) -> Interval:
    """Return Wilson's interval for a proportion; NaN if `n` is 0.

    `successes` may be fractional, so a mean score m on n units is `wilson(m * n, n)`.
    """
    if n == 0:
        return Interval(math.nan, math.nan)
    centre = successes + Z_95**2 / 2
    margin = Z_95 * math.sqrt(successes * (n - successes) / n + Z_95**2 / 4)
    low = 0.0 if successes == 0 else (centre - margin) / (n + Z_95**2)
    high = 1.0 if successes == n else (centre + margin) / (n + Z_95**2)
    return Interval(low, high)


def conservative_z(estimate: float, halves: ArrayLike) -> Interval:
    """Return Nadeau and Bengio's Conservative Z interval.

    Parameters
    ----------
    estimate : float
        The cross-validated score on all the data.
    halves : array-like of shape (n_halvings, 2)
        For each split of the units in two, the cross-validated score inside each half.
    """
    first, second = np.asarray(halves, dtype=float).T
    margin = Z_95 * math.sqrt(np.mean((first - second) ** 2) / 2)
    return Interval(estimate - margin, estimate + margin)


def bates(inner: Sequence[ArrayLike], outer: Sequence[ArrayLike], n_folds: int) -> Estimate:
    """Return the nested cross-validation estimate of Bates, Hastie and Tibshirani.

    It holds only for a metric that is a mean of losses, one for each row or patient.

    Parameters
    ----------
    inner, outer : sequence of array-like
        One entry for each fold of each repeat, in the same order. `outer` has the losses of
        that fold's units, and `inner` those of all other units, from cross-validating the
        other folds among themselves.
    n_folds : int
        Folds in one repeat; at least 3.

    Returns
    -------
    Estimate
        The mean loss, corrected for the smaller training sets, and its interval.
    """
    ins = [np.asarray(losses, dtype=float) for losses in inner]
    outs = [np.asarray(losses, dtype=float) for losses in outer]
    all_in, all_out = np.concatenate(ins), np.concatenate(outs)
    bias = (1 + (n_folds - 2) / n_folds) * (all_in.mean() - all_out.mean())
    estimate = float(all_in.mean() - bias)
    if min(map(len, outs)) < 2:
        return Estimate(estimate, math.nan, math.nan, "a fold has fewer than two patients")

    squared_errors = [
        (inside.mean() - outside.mean()) ** 2 - outside.var(ddof=1) / len(outside)
        for inside, outside in zip(ins, outs, strict=True)
    ]
    nested_error = math.sqrt(max((n_folds - 1) / n_folds * np.mean(squared_errors), 0))
    naive_error = all_in.std(ddof=1) / math.sqrt(len(ins[0]) + len(outs[0]))
    margin = Z_95 * float(np.clip(nested_error, naive_error, naive_error * math.sqrt(n_folds)))
    return Estimate(estimate, estimate - margin, estimate + margin)
