"""Measures of a set of held-out rows taken together, whichever fold predicted them."""

import math

import numpy as np

from fibe.arrays import Flags, Floats
from fibe.metrics import Metric, Shares, Truth, metrics_for
from fibe.stats.bootstrap import Bootstrap
from fibe.stats.calibration import continuous_calibration, risk_calibration
from fibe.stats.intervals import ROUNDING, Estimate
from fibe.stats.performance import (
    auc,
    mean_auc,
    proportion,
    regression_errors,
    threshold_measures,
)
from fibe.study.measures.rows import HeldOutRows
from fibe.study.measures.table import Measure, Measures, class_measure

ZERO_OUTCOME = "an outcome is 0"
_WILSON = "Wilson's interval"
_NEED_TWO_CLASSES = ("binaryROC", "BalancedAccuracy", "MCC")


def pooled_metrics(rows: HeldOutRows) -> Measures:
    """Every named metric that suits the task."""
    return {metric.name: _pooled_metric(metric, rows) for metric in metrics_for(rows.task.kind)}


def other_measures(rows: HeldOutRows) -> Measures:
    """Calibration and, for the event or each class, sensitivity and its kin."""
    bootstrap, outputs = rows.bootstrap, rows.predictions.outputs
    if not rows.task.n_classes:
        mean_error, slope = continuous_calibration(rows.y, outputs[0], bootstrap)
        found = {"Calibration slope": slope, "Mean error": mean_error}
        return {name: Measure.of(estimate, bootstrap.method) for name, estimate in found.items()}
    sides = zip(rows.events, rows.flagged, outputs, strict=True)
    if rows.task.n_classes == 2:
        return _against_the_rest(*next(sides), bootstrap)
    return {
        class_measure(name, label): measure
        for label, side in zip(rows.task.classes, sides, strict=True)
        for name, measure in _against_the_rest(*side, bootstrap, with_f1=True).items()
    }


def class_aucs(rows: HeldOutRows) -> Measures:
    """With more than two classes, the AUC of each against the rest."""
    if rows.task.n_classes <= 2:
        return {}
    sides = zip(rows.task.classes, rows.events, rows.predictions.outputs, strict=True)
    return {
        class_measure("AUC", label): Measure.of(auc(y, risk, rows.bootstrap), rows.bootstrap.method)
        for label, y, risk in sides
    }


def _against_the_rest(
    event: Flags, flagged: Flags, risk: Floats, bootstrap: Bootstrap, with_f1: bool = False
) -> Measures:
    labels = threshold_measures(event, flagged, bootstrap)
    risks = risk_calibration(event, risk, bootstrap)
    shares = {
        "Sensitivity": labels.sensitivity,
        "Specificity": labels.specificity,
        "PPV": labels.ppv,
        "NPV": labels.npv,
    }
    resampled = ({"F1-score": labels.f1} if with_f1 else {}) | {
        "Calibration slope": risks.slope,
        "Calibration intercept": risks.intercept,
        "O/E": risks.observed_to_expected,
        "ICI": risks.ici,
    }
    return {name: _as_share(share, bootstrap) for name, share in shares.items()} | {
        name: Measure.of(estimate, bootstrap.method) for name, estimate in resampled.items()
    }


def _as_share(share: Estimate, bootstrap: Bootstrap) -> Measure:
    """Name the interval that `proportion` gave."""
    if not bootstrap.is_grouped:
        return Measure.of(share, _WILSON)
    is_extreme = share.estimate in (0, 1)
    return Measure.of(share, f"{_WILSON} on the groups" if is_extreme else bootstrap.method)


def _pooled_metric(metric: Metric, rows: HeldOutRows) -> Measure:
    if metric.name == "Accuracy":
        is_right = rows.y == rows.predictions.predicted
        return _as_share(proportion(is_right, rows.bootstrap), rows.bootstrap)
    found = _resampled_metric(metric, rows)
    if found.high - found.low <= ROUNDING * abs(found.estimate):
        found = Estimate(found.estimate, math.nan, math.nan, "every resample gives the same value")
    return Measure.of(found, rows.bootstrap.method)


def _resampled_metric(metric: Metric, rows: HeldOutRows) -> Estimate:
    bootstrap, outputs = rows.bootstrap, rows.predictions.outputs
    if metric.is_row_mean:
        singly = Truth(rows.y, np.arange(len(rows.y) + 1), rows.task.n_classes)
        terms = metric.by_fold(singly, rows.predictions.read(metric.reads))
        total, n = bootstrap.sums([terms, np.ones_like(terms)])
        return bootstrap.estimate(total / n, ZERO_OUTCOME)
    if not rows.task.n_classes:
        errors = regression_errors(rows.y, outputs[0], bootstrap)
        return {"RMSE": errors.rmse, "R2": errors.r2}[metric.name]
    if metric.reads == "ranking":
        return mean_auc(rows.events, outputs, bootstrap)
    if metric.name == "F1-score" and rows.task.n_classes == 2:
        return threshold_measures(rows.events[0], rows.flagged[0], bootstrap).f1
    return _from_shares(metric, rows)


def _from_shares(metric: Metric, rows: HeldOutRows) -> Estimate:
    """The resamples take the place of folds."""
    assert metric.from_shares is not None
    actual, predicted = map(rows.truth.indicators, (rows.y, rows.predictions.predicted))
    counts = [rows.bootstrap.sums(side) for side in (actual, predicted, actual & predicted)]
    shares = Shares(*(count / counts[0].sum(axis=0) for count in counts))
    values = metric.from_shares(shares)
    if metric.name in _NEED_TWO_CLASSES:
        values = np.where(shares.actual.max(axis=0) < 1, values, np.nan)
    return rows.bootstrap.estimate(values, "only one outcome occurs")
