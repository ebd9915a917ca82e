"""How far repeated selections agree, by the measure of Nogueira, Sechidis and Brown."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fibe.arrays import Floats
from fibe.stats.intervals import Z_95


class Stability(NamedTuple):
    """Agreement between selections: 1 when identical, about 0 when drawn at random.

    The 95% interval is approximate, since its theory wants independent samples and folds
    overlap. `reason` says why the numbers are NaN, and is otherwise None.
    """

    estimate: float
    low: float
    high: float
    variance: float
    reason: str | None = None


def stability(chosen: ArrayLike) -> Stability:
    """Measure the agreement between several selections from the same candidates.

    Parameters
    ----------
    chosen : array-like of bool, of shape (n_selections, n_candidates)
        True where a selection holds a candidate. Leave fixed features out, and give a
        categorical feature one column.

    Returns
    -------
    Stability
        The interval is clipped to the measure's range, -1 / (n_selections - 1) to 1.
    """
    marks = np.asarray(chosen, dtype=float)
    if reason := _why_undefined(marks):
        return Stability(math.nan, math.nan, math.nan, math.nan, reason)

    n_selections = len(marks)
    frequencies, shares, share = marks.mean(axis=0), marks.mean(axis=1), marks.mean()
    chance_variance = share * (1 - share)
    estimate = float(1 - marks.var(axis=0, ddof=1).mean() / chance_variance)
    influences = (
        (marks * frequencies).mean(axis=1)
        - shares * share
        + estimate / 2 * (2 * shares * share - shares - share + 1)
    ) / chance_variance
    variance = float(4 * influences.var() / n_selections)
    margin = Z_95 * math.sqrt(variance)
    low = max(estimate - margin, -1 / (n_selections - 1))
    return Stability(estimate, min(low, estimate), min(estimate + margin, 1.0), variance)


def stability_of(lists: Sequence[Sequence[Hashable]], n_candidates: int) -> Stability:
    """As `stability`, for selections that are given as lists of names."""
    names = list(dict.fromkeys(name for features in lists for name in features))
    chosen = np.zeros((len(lists), max(n_candidates, len(names))), dtype=bool)
    for line, features in zip(chosen, map(set, lists), strict=True):
        line[: len(names)] = [name in features for name in names]
    return stability(chosen)


def _why_undefined(marks: Floats) -> str | None:
    if len(marks) < 2:
        return "there are fewer than two selections to compare"
    if not marks.any():
        return "no selection holds any candidate feature"
    if marks.all():
        return "every selection holds every candidate feature"
    return None
