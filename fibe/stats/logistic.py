"""The two logistic fits behind calibration, for many weightings of the same rows at once.

Both take `logits` of shape (n_levels,) and the weight of `events` and of
`others` at each level, of shape (n_fits, n_levels). Both return one number for each fit.
"""

import numpy as np
from scipy import special

from fibe.arrays import Floats

_MAX_STEPS = 200
_TOLERANCE = 1e-10  # on the gain in log-likelihood that a Newton step promises


def fit_intercepts(logits: Floats, events: Floats, others: Floats) -> Floats:
    """Fit a in logit P(event) = a + logit; NaN where only one outcome occurs."""
    intercepts = np.full(len(events), np.nan)
    fits = events.any(axis=1) & others.any(axis=1)
    design = np.ones((len(logits), 1))
    intercepts[fits] = _fit_from_pooled(design, logits, events[fits], others[fits])[:, 0]
    return intercepts


def fit_slopes(logits: Floats, events: Floats, others: Floats) -> Floats:
    """Fit b in logit P(event) = c + b logit.

    The slope is infinite where the logits separate the outcomes, and NaN where only one
    outcome or one logit occurs.
    """
    lowest_event, highest_event = _extent(logits, events)
    lowest_other, highest_other = _extent(logits, others)
    rising, falling = lowest_event >= highest_other, highest_event <= lowest_other
    slopes = np.where(rising & falling, np.nan, np.where(rising, np.inf, -np.inf))
    fits = ~(rising | falling)
    if fits.any():
        design = np.column_stack([np.ones(len(logits)), (logits - logits.mean()) / logits.std()])
        fitted = _fit_from_pooled(design, np.zeros(len(logits)), events[fits], others[fits])
        slopes[fits] = fitted[:, 1] / logits.std()
    return slopes


def _extent(logits: Floats, weights: Floats) -> tuple[Floats, Floats]:
    present = weights > 0
    lowest = np.where(present, logits, np.inf).min(axis=1)
    return lowest, np.where(present, logits, -np.inf).max(axis=1)


def _fit_from_pooled(design: Floats, offset: Floats, events: Floats, others: Floats) -> Floats:
    """Start every fit from the fit to their sum, which is a few steps from each."""
    start = np.zeros((1, design.shape[1]))
    if len(events) > 1:
        start = _newton(design, offset, events.mean(axis=0)[None], others.mean(axis=0)[None], start)
    return _newton(design, offset, events, others, start.repeat(len(events), axis=0))


def _newton(
    design: Floats, offset: Floats, events: Floats, others: Floats, start: Floats
) -> Floats:
    """Maximise each likelihood, halving any step that lowers it; NaN without convergence."""
    n_terms = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    best, steps = start.copy(), np.zeros_like(start)
    best_loss = np.full(len(start), np.inf)
    totals, active = events + others, np.arange(len(start))
    for _ in range(_MAX_STEPS):
        trial, weights, hits = best[active] + steps[active], totals[active], events[active]
        scores = trial @ design.T + offset
        softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
        loss = (weights * softplus - hits * scores).sum(axis=1)
        risks = special.expit(scores)
        expected = weights * risks
        gradient = (hits - expected) @ design
        hessian = ((expected * (1 - risks)) @ products).reshape(-1, n_terms, n_terms)
        step = np.linalg.solve(hessian + 1e-12 * np.eye(n_terms), gradient[:, :, None])[:, :, 0]

        converged = np.abs((gradient * step).sum(axis=1)) < _TOLERANCE * (1 + loss)
        better = converged | (loss <= best_loss[active])
        steps[active] = np.where(better[:, None], step, steps[active] / 2)
        best[active[better]], best_loss[active[better]] = trial[better], loss[better]
        active = active[~converged]
        if not len(active):
            break
    best[active] = np.nan
    return best + steps
