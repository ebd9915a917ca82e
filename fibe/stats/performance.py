"""Measures of pooled held-out predictions, with intervals.

They suit a second cohort, a subgroup, or a measure that has no fold scores. In every
function the arrays have shape (n_rows,) and `bootstrap` holds resamples of the same rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fibe.arrays import Flags, Floats, Ints, ratio
from fibe.stats.bootstrap import Bootstrap, on_knots
from fibe.stats.intervals import Estimate, wilson

_ONE_OUTCOME = "only one outcome occurs"


class ThresholdMeasures(NamedTuple):
    """The measures of a yes-or-no prediction; ppv and npv are its predictive values."""

    accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    f1: Estimate


class RegressionErrors(NamedTuple):
    """Mean absolute error, root mean squared error, and the share of variance explained."""

    mae: Estimate
    rmse: Estimate
    r2: Estimate


def threshold_measures(
    event: ArrayLike, flagged: ArrayLike, bootstrap: Bootstrap
) -> ThresholdMeasures:
    """Measure a yes-or-no prediction; `flagged` is True where the event was predicted.

    F1 has a bootstrap interval, and the others that of `proportion`. With more classes,
    take one against the rest.
    """
    y, flags = np.asarray(event, dtype=bool), np.asarray(flagged, dtype=bool)
    correct, either = y == flags, y | flags
    hits, events, alarms = bootstrap.sums([y & flags, y, flags])
    f1 = bootstrap.estimate(ratio(2 * hits, events + alarms), "no row has or is given the event")
    if f1.estimate in (0, 1):
        # F1 is 2J / (1 + J), where J is the proportion correct among these rows.
        _, low, high, _ = proportion(correct, bootstrap, either)
        f1 = Estimate(f1.estimate, 2 * low / (1 + low), 2 * high / (1 + high))
    return ThresholdMeasures(
        accuracy=proportion(correct, bootstrap),
        sensitivity=proportion(correct, bootstrap, y, "no row has the event"),
        specificity=proportion(correct, bootstrap, ~y, "every row has the event"),
        ppv=proportion(correct, bootstrap, flags, "no row is predicted to have the event"),
        npv=proportion(correct, bootstrap, ~flags, "every row is predicted to have the event"),
        f1=f1,
    )


def proportion(
    success: Flags,
    bootstrap: Bootstrap,
    among: Flags | None = None,
    why_undefined: str = "there are no such rows",
) -> Estimate:
    """Return the share of successes among some rows, by default all.

    Independent rows get Wilson's interval, and groups the bootstrap's. Where that would have
    no width, because all rows succeed or all fail, it is Wilson's on the number of groups.
    """
    counted = np.ones_like(success) if among is None else among
    if not counted.any():
        return Estimate.undefined(why_undefined)
    share = float(success[counted].mean())
    if bootstrap.is_grouped and 0 < share < 1:
        successes, totals = bootstrap.sums([success & counted, counted])
        return bootstrap.estimate(ratio(successes, totals), why_undefined)
    n_units = _count_units(counted, bootstrap)
    return Estimate(share, *wilson(share * n_units, n_units))


def auc(event: ArrayLike, score: ArrayLike, bootstrap: Bootstrap) -> Estimate:
    """Return the area under the ROC curve; a higher `score` stands for the event.

    Scores from different fits may share no scale, so for out-of-fold scores prefer the mean
    over folds. Resamples understate the uncertainty near 0 and 1: an interval that reaches
    either is widened to hold Wilson's, on the rows or groups of the smaller class.
    """
    y = np.asarray(event, dtype=bool)
    return mean_auc(y[None], np.asarray(score, dtype=float)[None], bootstrap)


def mean_auc(events: Flags, scores: Floats, bootstrap: Bootstrap) -> Estimate:
    """Return `auc` averaged over the classes that occur; both arrays are (n_classes, n_rows)."""
    sides = [(y, score) for y, score in zip(events, scores, strict=True) if 0 < y.mean() < 1]
    if not sides:
        return Estimate.undefined(_ONE_OUTCOME)
    areas = np.mean([_resampled_areas(y, score, bootstrap) for y, score in sides], axis=0)
    found = bootstrap.estimate(areas, _ONE_OUTCOME if len(sides) == 1 else "a class is absent")
    if not (found.low == 0 or found.high == 1):
        return found
    n_units = min(_count_units(side, bootstrap) for y, _ in sides for side in (y, ~y))
    low, high = wilson(found.estimate * n_units, n_units)
    return found._replace(low=min(low, found.low), high=max(high, found.high))


def _resampled_areas(y: Flags, score: Floats, bootstrap: Bootstrap) -> Floats:
    ranks = np.unique(score, return_inverse=True)[1]
    events, others = (np.bincount(ranks, weights=side).astype(float) for side in (y, ~y))
    exact = _area(events[:, None], others[:, None])
    _, shares = on_knots(_runs(ranks, y))
    areas = _area(bootstrap.sums(shares * y), bootstrap.sums(shares * ~y))
    return np.clip(areas - areas[0] + exact, 0, 1)


def _runs(ranks: Ints, y: Flags) -> Floats:
    """Merge neighbouring ranks that hold the same single outcome, which changes no AUC."""
    event_share = np.bincount(ranks, weights=y) / np.bincount(ranks)
    starts = (np.diff(event_share, prepend=-1) != 0) | (event_share % 1 != 0)
    return starts.cumsum()[ranks].astype(float)


def _area(events: Floats, others: Floats) -> Floats:
    """Return the AUC for each column of counts, whose rows are in rising order of score."""
    wins = (events * (others.cumsum(axis=0) - others / 2)).sum(axis=0)
    return ratio(wins, events.sum(axis=0) * others.sum(axis=0))


def _count_units(rows: Flags, bootstrap: Bootstrap) -> int:
    return len(np.unique(bootstrap.units[rows]))


def regression_errors(
    observed: ArrayLike, predicted: ArrayLike, bootstrap: Bootstrap
) -> RegressionErrors:
    """Measure the errors of a continuous prediction, with bootstrap intervals."""
    y = np.asarray(observed, dtype=float)
    errors = y - np.asarray(predicted, dtype=float)
    n, absolute, squared = bootstrap.sums([np.ones_like(y), np.abs(errors), errors**2])
    return RegressionErrors(
        mae=bootstrap.estimate(absolute / n, "a prediction is missing"),
        rmse=bootstrap.estimate(np.sqrt(squared / n), "a prediction is missing"),
        r2=bootstrap.estimate(1 - ratio(squared, bootstrap.spreads(y)), "all outcomes are equal"),
    )
