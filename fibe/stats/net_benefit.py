"""Net benefit: what acting on a model gains, at each risk from which one would act."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from fibe.arrays import Floats
from fibe.stats.bootstrap import Bootstrap

THRESHOLDS = np.arange(1, 100) / 100


class DecisionCurve(NamedTuple):
    """Net benefit by threshold, in true positives per row. Treating no one scores 0.

    Attributes
    ----------
    thresholds : ndarray of shape (99,)
        0.01 to 0.99.
    model : ndarray of shape (99,)
        The net benefit of treating rows whose risk is at least the threshold.
    treat_all : ndarray of shape (99,)
    band : ndarray of shape (2, 99), or None without a bootstrap
        The lower and upper ends of pointwise 95% intervals for `model`.
    """

    thresholds: Floats
    model: Floats
    treat_all: Floats
    band: Floats | None


def decision_curve(
    event: ArrayLike, risk: ArrayLike, bootstrap: Bootstrap | None = None
) -> DecisionCurve:
    """Compute the net benefit of a model and of treating everyone.

    Parameters
    ----------
    event : array-like of bool, of shape (n_rows,)
        True where the event occurred.
    risk : array-like of shape (n_rows,)
        Held-out probabilities of the event.
    bootstrap : Bootstrap, optional
        Resamples of the same rows, for a band.
    """
    y = np.asarray(event, dtype=float)
    n_reached = np.searchsorted(THRESHOLDS, np.asarray(risk, dtype=float), side="right")
    levels = sparse.csr_array(
        (np.ones(len(y)), (n_reached, np.arange(len(y)))), shape=(len(THRESHOLDS) + 1, len(y))
    )
    events, others = (
        (levels @ side)[:, None] if bootstrap is None else bootstrap.sums(levels * side)
        for side in (y, 1 - y)
    )
    odds = THRESHOLDS / (1 - THRESHOLDS)
    benefit = (_treated(events) - _treated(others) * odds[:, None]) / (events + others).sum(axis=0)
    band = None
    if bootstrap is not None:
        band = np.array([bootstrap.estimate(row, "a risk is missing")[1:3] for row in benefit]).T
    return DecisionCurve(THRESHOLDS.copy(), benefit[:, 0], y.mean() - (1 - y.mean()) * odds, band)


def _treated(counts: Floats) -> Floats:
    """Turn counts by number of thresholds reached into counts at or above each threshold."""
    return counts.sum(axis=0) - counts.cumsum(axis=0)[:-1]
