"""Platt's sigmoid, which turns a classifier's scores into probabilities."""

import numpy as np
from numpy.typing import NDArray

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.exponential import exp_negative
from fibe.scoring.compiled.jit import kernel, subroutine

Singles = NDArray[np.float32]

_f = np.float32
# Scores that spread less than this differ only by a solver's rounding.
_FLAT = 1e-5
_MAX_STEPS = 60


def smoothed_targets(is_member: np.ndarray) -> Singles:
    """Platt's targets along the last axis: just short of 0 and 1, so that a fit always exists."""
    n_in = is_member.sum(axis=-1, keepdims=True)
    n_out = is_member.shape[-1] - n_in
    return np.where(is_member, (n_in + 1) / (n_in + 2), 1 / (n_out + 2)).astype(np.float32)


def fit_sigmoids(scores: Floats, targets: Singles, spans: Ints) -> Floats:
    """Fit ``expit(slope * score + offset)`` to each span of each line of scores.

    Parameters
    ----------
    scores : ndarray of shape (n_subsets, n_outputs, n)
    targets : ndarray of shape (n_outputs, n)
    spans : ndarray of shape (n_spans, 2)
        The first position of each span, and the one past its last.

    Returns
    -------
    ndarray of shape (2, n_subsets, n_outputs, n_spans)
        Slopes and offsets. No slope is negative: scores that point the wrong way get 0.
    """
    fitted = np.empty((2, *scores.shape[:2], len(spans)))
    room = np.empty(scores.shape[-1], dtype=np.float32)
    _fit_all(np.ascontiguousarray(scores), targets, spans, room, fitted)
    return fitted


@kernel(fast=True)
def _fit_all(scores: Floats, targets: Singles, spans: Ints, room: Singles, fitted: Floats) -> None:
    for s in range(scores.shape[0]):
        for o in range(scores.shape[1]):
            for k in range(len(spans)):
                first, last = spans[k, 0], spans[k, 1]
                slope, offset = _fit(scores[s, o][first:last], targets[o][first:last], room)
                fitted[0, s, o, k], fitted[1, s, o, k] = slope, offset


@subroutine()
def _fit(scores: Floats, targets: Singles, z: Singles) -> tuple[float, float]:
    """The slope and offset. `z` is room for the standardised scores."""
    n, mean, share = len(scores), 0.0, 0.0
    for i in range(n):
        mean += scores[i] / n
        share += np.float64(targets[i]) / n
    variance, covariance = 0.0, 0.0
    for i in range(n):
        variance += (scores[i] - mean) ** 2 / n
        covariance += (scores[i] - mean) * targets[i]
    spread, slope, offset = np.sqrt(variance), 0.0, np.log(share / (1 - share))
    if spread < _FLAT or covariance <= 0:
        return slope, offset
    for i in range(n):
        z[i] = (scores[i] - mean) / spread
    slope, offset = _newton(z, targets, offset)
    return slope / spread, offset - slope * mean / spread


@subroutine()
def _newton(z: Singles, targets: Singles, offset: float) -> tuple[float, float]:
    """From a slope of 0. A step that ends steeply uphill has overshot, and is halved."""
    slope = slope_step = offset_step = descent = 0.0
    for _ in range(_MAX_STEPS):
        by_slope, by_offset, new_slope_step, new_offset_step = _derivatives(
            z, targets, _f(slope), _f(offset)
        )
        if -(by_slope * slope_step + by_offset * offset_step) > 0.1 * descent:
            slope_step, offset_step, descent = slope_step / 2, offset_step / 2, descent / 2
            slope, offset = slope + slope_step, offset + offset_step
            continue
        size = abs(new_slope_step) + abs(new_offset_step)
        length = min(1.0, (2 + abs(slope)) / size) if size else 1.0
        slope_step, offset_step = length * new_slope_step, length * new_offset_step
        descent = by_slope * slope_step + by_offset * offset_step
        slope, offset = slope - slope_step, offset - offset_step
        if size < 2e-3:
            break
    return slope, offset


@subroutine(inline=True)
def _derivatives(
    z: Singles, targets: Singles, slope: np.float32, offset: np.float32
) -> tuple[float, float, float, float]:
    """The gradient by slope and offset, and Newton's step to subtract from each."""
    error_sum = error_moment = mass = first_moment = second_moment = _f(0)
    for i in range(len(targets)):
        logit = slope * z[i] + offset
        small = exp_negative(-abs(logit))
        large_side = _f(1) / (_f(1) + small)
        error = (large_side if logit > 0 else small * large_side) - targets[i]
        weight = small * large_side * large_side
        error_sum += error
        error_moment += error * z[i]
        mass += weight
        first_moment += weight * z[i]
        second_moment += weight * z[i] * z[i]
    a, b, c = second_moment * 1.00001 + 1e-9, np.float64(first_moment), mass * 1.00001 + 1e-9
    determinant = a * c - b * b
    return (
        np.float64(error_moment),
        np.float64(error_sum),
        (c * error_moment - b * error_sum) / determinant,
        (a * error_sum - b * error_moment) / determinant,
    )
