"""Intervals that a score's interval must also span.

The spread of fold scores misses three things. Stratified folds all have the same prevalence, so
they hide its sampling error. A few folds can agree by luck, or because none predicts a rare event.
And R² is too low in every small fold, because the fold's own mean is hard to beat.
"""

import numpy as np
import pandas as pd

from fibe.arrays import Ints
from fibe.method.final_model import Predictions
from fibe.metrics import Metric, Shares, Truth
from fibe.stats.intervals import Z_95, Estimate, Interval, wilson
from fibe.study.small_cells import people_of

_DRAWS = 2000
_PRIOR_PATIENTS = 2.0


def units_of(y: np.ndarray, groups: Ints | None) -> Ints:
    """The patient that each row stands for: its group, or itself if the groups are sites.

    Sites are few, and most hold several outcomes. How they differ shows in the folds' spread.
    """
    if groups is None:
        return np.arange(len(y))
    are_mixed = pd.Series(y).groupby(groups).nunique() > 1
    are_sites = people_of(groups) is None and are_mixed.mean() > 0.5
    return np.arange(len(y)) if are_sites else groups


def guards(
    metric: Metric, by_folds: Estimate, y: np.ndarray, units: Ints, predictions: Predictions
) -> list[Interval]:
    """From each tested row's outcome, unit (see `units_of`) and prediction."""
    score = by_folds.estimate
    if metric.name == "R2":
        shift = float(metric.of(y, predictions.predicted, 0)) - score
        return [Interval(by_folds.low + shift, by_folds.high + shift)]
    if metric.reads == "value":
        return []
    n_classes, n_units = max(len(predictions.outputs), 2), len(np.unique(units))
    intervals = []
    if metric.name == "AUC":
        fewest = min(len(np.unique(units[y == code])) for code in np.unique(y))
        intervals.append(wilson(score * fewest, fewest))
    if metric.name == "Accuracy":
        intervals.append(wilson(score * n_units, n_units))
    if metric.is_row_mean:
        singly = Truth(y, np.arange(len(y) + 1), n_classes)
        terms = metric.by_fold(singly, predictions.read(metric.reads))
        by_patients = Z_95 * float(np.sqrt(terms.var() / n_units))
        margin = max(by_patients, _prevalence_margin(terms, y, n_units))
        intervals.append(Interval(score - margin, score + margin))
    if metric.from_shares:
        intervals.append(_from_confusion(metric, y, predictions.predicted, n_classes, n_units))
    return intervals


def _prevalence_margin(terms: np.ndarray, y: Ints, n_units: int) -> float:
    """How far a mean of terms moves with the prevalence, or with one parameter fitted to noise.

    The root of 2 makes up for taking the wider of two margins in place of their joint one.
    """
    class_means = np.bincount(y, terms) / np.bincount(y).clip(1)
    by_prevalence = Z_95 * np.sqrt(2 * class_means[y].var() / n_units)
    return float(np.hypot(by_prevalence, Z_95**2 / (2 * n_units)))


def _from_confusion(
    metric: Metric, y: Ints, labels: Ints, n_classes: int, n_units: int
) -> Interval:
    """The metric's central 95% over the Dirichlet posterior of the pooled confusion matrix."""
    assert metric.from_shares is not None
    cells = np.bincount(y * n_classes + labels, minlength=n_classes**2) * n_units / len(y)
    draws = np.random.default_rng(0).dirichlet(cells + _PRIOR_PATIENTS / cells.size, _DRAWS)
    tables = draws.T.reshape(n_classes, n_classes, _DRAWS)
    shares = Shares(tables.sum(axis=1), tables.sum(axis=0), tables.diagonal().T)
    return Interval(*np.nanquantile(metric.from_shares(shares), [0.025, 0.975]))
