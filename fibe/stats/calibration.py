"""Whether held-out predictions are right on average, at each level of prediction."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from fibe.arrays import Floats, ratio
from fibe.stats.bootstrap import Bootstrap, on_knots
from fibe.stats.intervals import ROUNDING, Estimate
from fibe.stats.logistic import fit_intercepts, fit_slopes

_CLIP = 1e-6
_SPAN = 0.75
_ONE_OUTCOME = "only one outcome occurs"


class RiskCalibration(NamedTuple):
    """The calibration of predicted risks.

    Attributes
    ----------
    intercept : Estimate
        Calibration in the large, with the slope held at 1. Ideally 0; above 0, risks are
        too low.
    slope : Estimate
        Ideally 1; below 1, risks are too extreme.
    observed_to_expected : Estimate
        Events over the sum of risks; ideally 1.
    brier : Estimate
        The mean squared gap between risk and outcome; ideally 0.
    ici : Estimate
        The integrated calibration index, the mean gap between risk and `calibration_curve`.
        Chance alone keeps it and its interval above the ideal 0, so it is no test.
    """

    intercept: Estimate
    slope: Estimate
    observed_to_expected: Estimate
    brier: Estimate
    ici: Estimate


class ContinuousCalibration(NamedTuple):
    """The mean of observed minus predicted (ideally 0), and the slope of observed on predicted."""

    mean_error: Estimate
    slope: Estimate


def risk_calibration(event: ArrayLike, risk: ArrayLike, bootstrap: Bootstrap) -> RiskCalibration:
    """Measure the calibration of predicted risks, with bootstrap intervals.

    The ICI and the resamples' logistic fits interpolate between knots (see `on_knots`), and
    resamples keep the smoother's windows of the whole sample.

    Parameters
    ----------
    event : array-like of bool, of shape (n_rows,)
        True where the event occurred. With more classes, take one against the rest.
    risk : array-like of shape (n_rows,)
        Held-out probabilities of the event.
    bootstrap : Bootstrap
        Resamples of the same rows.
    """
    y, p = np.asarray(event, dtype=float), np.asarray(risk, dtype=float)
    n, observed, expected, squares = bootstrap.sums([np.ones_like(y), y, p, (p - y) ** 2])
    intercepts, slopes = _logistic_fits(y, p, bootstrap)
    no_slope = "the predicted risks separate the outcomes completely"
    if np.ptp(y) == 0 or np.isnan(slopes).mean() > np.isinf(slopes).mean():
        no_slope = f"{_ONE_OUTCOME}, or all predicted risks are equal"
    return RiskCalibration(
        intercept=bootstrap.estimate(intercepts, _ONE_OUTCOME),
        slope=bootstrap.estimate(slopes, no_slope),
        observed_to_expected=bootstrap.estimate(ratio(observed, expected), "every risk is 0"),
        brier=bootstrap.estimate(squares / n, "a risk is missing"),
        ici=bootstrap.estimate(_integrated_gaps(y, p, bootstrap), "a risk is missing"),
    )


def _logistic_fits(y: Floats, p: Floats, bootstrap: Bootstrap) -> tuple[Floats, Floats]:
    # Risks that differ only by rounding would otherwise give an enormous slope.
    logits = special.logit(np.clip(p, _CLIP, 1 - _CLIP)).round(10)
    knots, shares = on_knots(logits)
    events, others = (bootstrap.sums(shares * side).T[1:].copy() for side in (y, 1 - y))
    intercepts, slopes = (
        np.r_[fit(logits, y[None], 1 - y[None]), fit(knots, events, others)]
        for fit in (fit_intercepts, fit_slopes)
    )
    return intercepts, slopes


def _integrated_gaps(y: Floats, p: Floats, bootstrap: Bootstrap) -> Floats:
    knots, shares = on_knots(p)
    counts, events = bootstrap.sums(shares), bootstrap.sums(shares * y)
    gaps = np.abs(_smooth(knots, _window_radii(knots, p), counts, events) - knots[:, None])
    return np.nansum(counts * gaps, axis=0) / counts.sum(axis=0)


def calibration_curve(
    event: ArrayLike, risk: ArrayLike, bootstrap: Bootstrap | None = None
) -> tuple[Floats, Floats, Floats | None]:
    """Smooth the outcome against the predicted risk.

    This is LOWESS on the nearest 75% of rows, without robustness passes, clipped to [0, 1].

    Parameters
    ----------
    event, risk : array-like of shape (n_rows,)
        As in `risk_calibration`.
    bootstrap : Bootstrap, optional
        Resamples of the same rows, for a band.

    Returns
    -------
    predicted, observed : ndarray of shape (n_points,)
        Rising risks, at most `MAX_KNOTS` of them, and the smoothed share of events at each.
    band : ndarray of shape (2, n_points), or None without `bootstrap`
        The lower and upper ends of pointwise 95% intervals.
    """
    y, p = np.asarray(event, dtype=float), np.asarray(risk, dtype=float)
    knots, shares = on_knots(p)
    radii = _window_radii(knots, p)
    if bootstrap is None:
        counts, events = shares.sum(axis=1)[:, None], (shares @ y)[:, None]
        return knots, _smooth(knots, radii, counts, events)[:, 0], None
    curves = _smooth(knots, radii, bootstrap.sums(shares), bootstrap.sums(shares * y))
    band = [bootstrap.estimate(curve, "no risk is near")[1:3] for curve in curves]
    return knots, curves[:, 0], np.array(band).T


def _window_radii(knots: Floats, p: Floats) -> Floats:
    """Return the distance from each knot to the farthest of its nearest rows."""
    ordered, size = np.sort(p), max(int(_SPAN * len(p)), 1)
    first = np.searchsorted((ordered[:-size] + ordered[size:]) / 2, knots)
    return np.maximum(knots - ordered[first], ordered[first + size - 1] - knots)


def _smooth(knots: Floats, radii: Floats, counts: Floats, events: Floats) -> Floats:
    """Fit a weighted line around each knot, for each column of counts and events."""
    offsets = np.clip((knots - knots[:, None]) / np.maximum(radii, ROUNDING)[:, None], -1, 1)
    kernel = (1 - np.abs(offsets) ** 3) ** 3
    total = kernel @ counts
    mean_x, mean_y = ratio(kernel * offsets @ counts, total), ratio(kernel @ events, total)
    variance = ratio(kernel * offsets**2 @ counts, total) - mean_x**2
    covariance = ratio(kernel * offsets @ events, total) - mean_x * mean_y
    slope = np.where(variance > ROUNDING, ratio(covariance, variance), 0)
    return np.clip(mean_y - slope * mean_x, 0, 1)


def continuous_calibration(
    observed: ArrayLike, predicted: ArrayLike, bootstrap: Bootstrap
) -> ContinuousCalibration:
    """Measure the calibration of a continuous prediction, with bootstrap intervals.

    Parameters
    ----------
    observed, predicted : array-like of shape (n_rows,)
        Outcomes and their held-out predictions.
    bootstrap : Bootstrap
        Resamples of the same rows.
    """
    y, x = np.asarray(observed, dtype=float), np.asarray(predicted, dtype=float)
    n, errors = bootstrap.sums([np.ones_like(y), y - x])
    slopes = ratio(bootstrap.co_moments(x, y), bootstrap.spreads(x))
    return ContinuousCalibration(
        mean_error=bootstrap.estimate(errors / n, "a prediction is missing"),
        slope=bootstrap.estimate(slopes, "all predictions are equal"),
    )
