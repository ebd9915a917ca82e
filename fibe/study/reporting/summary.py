"""Everything that the report says, as a dict of plain values. It holds no patient's row."""

from typing import Any

from fibe.study.findings import Findings
from fibe.study.measures.appraisal import Appraisal
from fibe.study.reporting.cohort import cleaning, cohort_table, fold_table
from fibe.study.reporting.doubts import CHANCE, Doubt, all_doubts, design_doubts
from fibe.study.reporting.equation import equation_of
from fibe.study.reporting.finding import feature_label, finding_sentences, has_second_measures
from fibe.study.reporting.methods import (
    methods_paragraphs,
    model_in_words,
    threshold_rule,
    validation_scheme,
)
from fibe.study.reporting.performance import measure_tables, net_benefit_table
from fibe.study.small_cells import FEWEST_TO_MEASURE, SMALL_CELL
from fibe.voting import counts


def brief_summary(appraisal: Appraisal) -> dict[str, Any]:
    """The finding, the doubts that are quick to check, and the features."""
    return _opening(appraisal, design_doubts(appraisal))


def full_summary(appraisal: Appraisal) -> dict[str, Any]:
    findings = appraisal.findings
    about, task, second = findings.about, findings.task, findings.second
    return _opening(appraisal, all_doubts(appraisal)) | {
        "about": {key: value for key, value in about.items() if key != "cohort"},
        "settings": findings.settings,
        "classes": list(map(str, task.classes)),
        "model": model_in_words(findings.settings),
        "has_features": bool(findings.record.features),
        "scheme": validation_scheme(findings),
        "n_tested": len(findings.validation.first_visits),
        "second": second
        and {
            "n_rows": len(second.index),
            "n_scored": len(second.scored),
            "is_measured": has_second_measures(findings),
        },
        "limits": {"cell": SMALL_CELL, "measure": FEWEST_TO_MEASURE},
        "cohort": cohort_table(findings),
        "size": appraisal.size._asdict(),
        "cleaning": cleaning(findings),
        "stability": findings.stability._asdict(),
        "measures": measure_tables(appraisal),
        "folds": fold_table(findings),
        "apparent": findings.performance.apparent,
        "threshold_rule": threshold_rule(findings) if task.n_classes else None,
        "net_benefit": net_benefit_table(appraisal),
        "equation": equation_of(findings.predictor),
        "methods": methods_paragraphs(findings),
    }


def _opening(appraisal: Appraisal, doubts: list[Doubt]) -> dict[str, Any]:
    findings, has_signal = appraisal.findings, all(doubt.title != CHANCE for doubt in doubts)
    return {
        "outcome": findings.about["outcome"],
        "has_signal": has_signal,
        "finding": finding_sentences(appraisal, has_signal),
        "doubts": [doubt._asdict() for doubt in doubts],
        "features": _features(findings),
        "n_outer_folds": len(findings.record.fold_features),
        "n_runs": findings.validation.n_folds,
    }


def _features(findings: Findings) -> list[dict[str, Any]]:
    record = findings.record
    in_folds, in_runs = counts(record.fold_features), counts(findings.validation.features)
    return [
        {
            "name": feature_label(name),
            "is_fixed": name in record.fixed,
            "n_folds": in_folds[name],
            "n_runs": in_runs[name],
        }
        for name in record.features
    ]
