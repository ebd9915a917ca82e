"""The measures of the validation loop: overall, and within subgroups."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fibe.arrays import Floats
from fibe.metrics import METRICS, Metric, auc_by_output, metrics_for
from fibe.stats.intervals import Estimate
from fibe.study.findings import Findings
from fibe.study.measures.pooled import ZERO_OUTCOME, class_aucs, other_measures, pooled_metrics
from fibe.study.measures.rows import HeldOutRows, tested_rows, validation_rows
from fibe.study.measures.table import (
    FIGURES,
    NOTES,
    Measure,
    Measures,
    class_measure,
    measure_table,
)
from fibe.study.plan import BATES, CONSERVATIVE_Z, CORRECTED_T
from fibe.study.validation import fold_mean, score_folds, where_meaningful
from fibe.task import CLASSIFICATION

INTERVAL_NAMES = {
    CORRECTED_T: "Nadeau and Bengio's corrected t interval",
    CONSERVATIVE_Z: "Nadeau and Bengio's conservative Z interval",
    BATES: "the nested cross-validation interval of Bates, Hastie and Tibshirani",
}
_GUARDED = ["R2", *(metric.name for metric in metrics_for(CLASSIFICATION))]


class Subgroup(NamedTuple):
    """The validated rows that share one level of a `subgroups` column."""

    name: str
    level: str
    n_rows: int
    n_events: int | None
    measures: Measures


def named_measures(findings: Findings) -> Measures:
    """The named metrics and the study's own, as means over the folds.

    A single split has no spread over folds but only one fitted model, so it is resampled.
    """
    performance = findings.performance
    if findings.validation.n_folds == 1:
        rows = validation_rows(findings)
        named = pooled_metrics(rows) | class_aucs(rows)
    else:
        named = {m.name: _fold_measure(findings, m) for m in metrics_for(findings.task.kind)}
        named |= _class_aucs_by_fold(findings)
    method = _over_folds(
        performance.metric, performance.fold_scores, findings.settings["interval_method"]
    )
    own = {performance.metric: Measure.of(performance.score, method)}
    return (named if performance.metric in named else own | named) | own


def scores_by_fold(findings: Findings, metric: Metric, uninformed: bool = False) -> Floats:
    """A named metric in each validation fold, for the study's models or for featureless ones."""
    task, validation = findings.task, findings.validation
    truth = validation.truth(findings.patients.y, task.n_classes)
    predictions = validation.uninformed if uninformed else validation.predictions
    return where_meaningful(metric, truth, score_folds(metric, task, truth, predictions, None))


def _fold_measure(findings: Findings, metric: Metric, scores: Floats | None = None) -> Measure:
    if scores is None:
        scores = scores_by_fold(findings, metric)
    found = fold_mean(metric, scores, findings.validation, findings.patients)
    if metric.name == "MAPE" and np.isnan(scores).any():
        found = Estimate.undefined(ZERO_OUTCOME)
    return Measure.of(found, _over_folds(metric.name, scores))


def _class_aucs_by_fold(findings: Findings) -> Measures:
    task, validation = findings.task, findings.validation
    if task.n_classes <= 2:
        return {}
    truth = validation.truth(findings.patients.y, task.n_classes)
    areas = auc_by_output(truth, validation.predictions.outputs)
    return {
        class_measure("AUC", label): _fold_measure(findings, METRICS["AUC"], scores)
        for label, scores in zip(task.classes, areas, strict=True)
    }


def _over_folds(metric: str, scores: Floats, interval_method: str = CORRECTED_T) -> str:
    """Say how a mean over folds got its interval."""
    n_defined, interval = int(np.isfinite(scores).sum()), INTERVAL_NAMES[interval_method]
    is_guarded = interval_method == CORRECTED_T and metric in _GUARDED
    if len(scores) == 1:
        is_guarded &= metric != "R2"  # whose guard needs the spread of several folds
        kind = "an interval from its rows" if is_guarded else interval
        is_bare = interval_method == CORRECTED_T and not is_guarded
        return "the score of the one validation split" + ("" if is_bare else f", with {kind}")
    folds = f"the {len(scores)} validation folds"
    if 0 < n_defined < len(scores):
        folds = f"the {n_defined} of {len(scores)} validation folds where it is defined"
    guard = ", widened where need be to hold an interval from the pooled rows" if is_guarded else ""
    return f"mean over {folds}, with {interval}{guard}"


def subgroup_measures(findings: Findings) -> list[Subgroup]:
    """The pooled measures within each level; for more than two classes, none per class."""
    rows, tested = validation_rows(findings), tested_rows(findings)
    return [
        _subgroup(name, level, rows.subgroup(np.flatnonzero(levels[tested] == level)))
        for name, levels in findings.patients.subgroups.items()
        for level in sorted(pd.unique(levels[tested]), key=_numbers_first)
    ]


def _numbers_first(level: str) -> tuple[float, bool, str]:
    number = pd.to_numeric(level, errors="coerce")
    return np.inf if np.isnan(number) else number, level == "(missing)", level


def _subgroup(name: str, level: str, rows: HeldOutRows) -> Subgroup:
    n_classes = rows.task.n_classes
    measures = pooled_metrics(rows) | (other_measures(rows) if n_classes <= 2 else {})
    n_events = int(rows.y.sum()) if n_classes == 2 else None
    return Subgroup(name, str(level), len(rows.y), n_events, measures)


def subgroup_table(subgroups: list[Subgroup]) -> pd.DataFrame:
    """The measures by subgroup, level and name, with each level's number of rows."""
    tables = {
        (part.name, part.level): measure_table(part.measures, FIGURES + NOTES).assign(n=part.n_rows)
        for part in subgroups
    }
    return pd.concat(tables, names=["subgroup", "level"])[[*FIGURES, "n", *NOTES]]
