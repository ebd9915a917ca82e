"""The report's tables of measures, with numbered notes on their intervals."""

import math
from typing import Any

from fibe.metrics import METRICS, mean_of_defined
from fibe.stats.net_benefit import decision_curve
from fibe.study.measures.appraisal import Appraisal
from fibe.study.measures.rows import validation_rows
from fibe.study.measures.table import Measure, Measures, class_measure
from fibe.study.measures.validated import scores_by_fold
from fibe.study.reporting.finding import has_second_measures
from fibe.study.small_cells import FEWEST_TO_MEASURE

# In the order in which a paper gives them.
_MEANINGS = {
    "AUC": "Area under the ROC curve; 0.5 is chance",
    "Accuracy": "Share classified correctly",
    "Sensitivity": "Share of events found",
    "Specificity": "Share of non-events cleared",
    "PPV": "Share of predicted events that are real",
    "NPV": "Share of predicted non-events that are real",
    "BalancedAccuracy": "Mean of the classes' sensitivities",
    "F1-score": "Harmonic mean of sensitivity and PPV",
    "MCC": "Matthews correlation; 0 is chance",
    "binaryROC": "Squared distance from the ideal ROC point; lower is better",
    "Brier": "Mean squared error of the probabilities; lower is better",
    "LogLoss": "Minus the mean log-likelihood; lower is better",
    "MAE": "Mean absolute error, in the outcome's units",
    "RMSE": "Root mean squared error, in the outcome's units",
    "R2": "Share of variance explained; below 0 is worse than the mean",
    "MAPE": "Mean absolute error, as a percentage of the outcome",
}
_CALIBRATION = {
    "Calibration slope": "Ideally 1; below 1, predictions are too extreme",
    "Calibration intercept": "Ideally 0; above 0, risks are too low",
    "O/E": "Observed over expected events; ideally 1",
    "ICI": "Mean gap between the curve and the diagonal; chance alone keeps it above 0",
    "Mean error": "Observed minus predicted; ideally 0",
}
_CLASS_MEASURES = ("AUC", "Sensitivity", "Specificity", "PPV", "NPV", "F1-score")
_SUBGROUP_MEASURES = {
    0: ("MAE", "R2", "Calibration slope", "Mean error"),
    2: ("AUC", "Sensitivity", "Specificity", "O/E"),
}
_BENEFIT_PERCENTS, _RARE_BENEFIT_PERCENTS = (5, 10, 20, 30, 50), (1, 2, 5, 10, 20)


class _Notes:
    """Numbers each distinct note of a table in order of appearance."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def cell(self, name: str, measure: Measure | None) -> dict[str, Any] | None:
        if measure is None:
            return None
        text = measure.method
        if measure.reason:
            lacking = "undefined" if math.isnan(measure.estimate) else "no full interval"
            text = f"{lacking}: {measure.reason}"
        elif measure.low == measure.high:
            text = f"{text}. All values were equal, so the interval understates the uncertainty"
        if text not in self.texts:
            self.texts.append(text)
        note = self.texts.index(text) + 1
        return {"figures": list(measure[:3]), "decimals": _decimals(name), "note": note}


def _decimals(name: str) -> int | None:
    """Three for a measure without units. The others get three significant digits."""
    is_known = name in _MEANINGS or name in _CALIBRATION
    return 3 if is_known and name not in ("MAE", "RMSE", "MAPE", "Mean error") else None


def measure_tables(appraisal: Appraisal) -> dict[str, Any]:
    """The `overall` and `calibration` tables, and lists of those by class and by subgroup."""
    findings = appraisal.findings
    cohorts = {"Validation": appraisal.validated}
    if has_second_measures(findings):
        cohorts["Second cohort"] = appraisal.second
    own = findings.performance.metric
    meanings = {own: _MEANINGS.get(own, "The study's own scorer; higher is better")} | _MEANINGS
    if own != "MAPE" and findings.patients.y.min() <= 0:  # a percentage of it means nothing
        del meanings["MAPE"]
    return {
        "overall": _by_cohort(appraisal, meanings, cohorts),
        "calibration": _by_cohort(appraisal, _CALIBRATION, cohorts),
        "class_performance": _by_class(appraisal, _CLASS_MEASURES, cohorts),
        "class_calibration": _by_class(appraisal, tuple(_CALIBRATION)[:4], cohorts),
        "subgroups": [_by_level(appraisal, name) for name in findings.patients.subgroups],
    }


def _by_cohort(
    appraisal: Appraisal, meanings: dict[str, str], cohorts: dict[str, Measures]
) -> dict[str, Any]:
    notes = _Notes()
    rows = [
        {
            "name": name,
            "meaning": meaning,
            "cells": [notes.cell(name, measures.get(name)) for measures in cohorts.values()],
            "uninformed": _uninformed(appraisal, name),
        }
        for name, meaning in meanings.items()
        if name in appraisal.validated
    ]
    return {"columns": list(cohorts), "rows": rows, "notes": notes.texts}


def _uninformed(appraisal: Appraisal, name: str) -> float | None:
    findings = appraisal.findings
    if name == findings.performance.metric:
        return float(mean_of_defined(findings.performance.uninformed_scores))
    if name not in METRICS or appraisal.validated[name].reason:
        return None
    return float(mean_of_defined(scores_by_fold(findings, METRICS[name], uninformed=True)))


def _by_class(
    appraisal: Appraisal, names: tuple[str, ...], cohorts: dict[str, Measures]
) -> list[dict[str, Any]]:
    classes = appraisal.findings.task.classes
    return [
        _grid(
            title,
            names,
            [
                (str(label), [], [measures[class_measure(name, label)] for name in names])
                for label in classes
            ],
        )
        for title, measures in cohorts.items()
        if len(classes) > 2
    ]


def _by_level(appraisal: Appraisal, subgroup: str) -> dict[str, Any]:
    findings = appraisal.findings
    n_classes, own = findings.task.n_classes, findings.performance.metric
    usual = _SUBGROUP_MEASURES.get(n_classes, ("AUC", "BalancedAccuracy", "Brier"))
    names = tuple(dict.fromkeys([own, *usual] if own in METRICS else usual))
    levels = [part for part in appraisal.subgroups if part.name == subgroup]
    shown = [part for part in levels if part.n_rows >= FEWEST_TO_MEASURE]
    rows = [
        (p.level, [p.n_rows, p.n_events][: 1 + (n_classes == 2)], [p.measures[n] for n in names])
        for p in shown
    ]
    sizes = ["Rows", "Events"][: 1 + (n_classes == 2)]
    return _grid(subgroup, names, rows) | {"sizes": sizes, "n_withheld": len(levels) - len(shown)}


def _grid(title: str, names: tuple[str, ...], rows: list[tuple[str, list, list]]) -> dict[str, Any]:
    """A table with a measure in each column, from each row's label, sizes and measures."""
    notes = _Notes()
    lines = [
        {"label": label, "sizes": sizes, "cells": list(map(notes.cell, names, measures))}
        for label, sizes, measures in rows
    ]
    return {"title": title, "sizes": [], "columns": names, "rows": lines, "notes": notes.texts}


def net_benefit_table(appraisal: Appraisal) -> list[dict[str, float]]:
    """With two classes, the validation loop's net benefit at a few thresholds."""
    if appraisal.findings.task.n_classes != 2:
        return []
    rows = validation_rows(appraisal.findings)
    curve = decision_curve(rows.events[0], rows.predictions.outputs[0])
    return [
        {
            "threshold": float(curve.thresholds[percent - 1]),
            "model": float(curve.model[percent - 1]),
            "treat_all": float(curve.treat_all[percent - 1]),
        }
        for percent in (_RARE_BENEFIT_PERCENTS if rows.y.mean() < 0.1 else _BENEFIT_PERCENTS)
    ]
