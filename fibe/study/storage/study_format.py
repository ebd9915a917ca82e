"""study.json: settings, searches and scores. Nothing in it belongs to one patient."""

from typing import Any

from fibe.method.record import Record
from fibe.stats.intervals import Estimate, PairedDifference
from fibe.stats.stability import Stability
from fibe.study.findings import Findings, Performance
from fibe.study.predictor import Predictor
from fibe.study.resampling import PermutationTest
from fibe.study.storage.frames import describe_table, restore_table
from fibe.study.storage.patients_format import (
    restore_patients,
    restore_second_cohort,
    restore_validation,
)
from fibe.study.storage.values import floats

# The keys of each named tuple, in the order of its items.
_ESTIMATE = ("estimate", "low", "high", "reason")
_DIFFERENCE = ("mean", "low", "high", "t", "p")
_STABILITY = ("estimate", "low", "high", "variance", "reason")


def describe_findings(findings: Findings) -> dict[str, Any]:
    record = findings.record
    return {
        "settings": findings.settings,
        "about": findings.about,
        "performance": _describe_performance(findings.performance),
        "stability": _keyed(_STABILITY, findings.stability),
        "cautions": findings.cautions,
        "left_out": [{"name": name, "reason": why} for name, why in findings.left_out.items()],
        "selection": {
            "fixed": record.fixed,
            "voted": record.voted,
            "fold_features": record.fold_features,
            "fold_losses": record.fold_losses,
            "history": describe_table(record.history),
        },
        "cleaning_log": {name: describe_table(log) for name, log in findings.cleaning_log.items()},
    }


def restore_findings(
    study: dict[str, Any], patients: dict[str, Any], predictor: Predictor
) -> Findings:
    """Put study.json, patients.json and the model together."""
    selection, task = study["selection"], predictor.model.task
    record = Record(
        fixed=selection["fixed"],
        voted=selection["voted"],
        fold_features=selection["fold_features"],
        fold_losses=selection["fold_losses"],
        history=restore_table(selection["history"]),
    )
    return Findings(
        settings=study["settings"],
        about=study["about"],
        predictor=predictor,
        record=record,
        performance=_restore_performance(study["performance"]),
        stability=Stability(*_items(_STABILITY, study["stability"])),
        left_out={column["name"]: column["reason"] for column in study["left_out"]},
        cleaning_log={name: restore_table(log) for name, log in study["cleaning_log"].items()},
        cautions=study["cautions"],
        patients=restore_patients(patients["analysed"], task),
        validation=restore_validation(patients["validation"], task),
        second=restore_second_cohort(patients["second_cohort"], task),
    )


def _describe_performance(performance: Performance) -> dict[str, Any]:
    test, added = performance.permutation, performance.added_value
    return {
        "metric": performance.metric,
        "higher_is_better": performance.higher_is_better,
        "score": _keyed(_ESTIMATE, performance.score),
        "fold_scores": performance.fold_scores,
        "uninformed_scores": performance.uninformed_scores,
        "apparent_score": performance.apparent,
        "fixed_only_scores": performance.fixed_only_scores,
        "added_value": added and _keyed(_DIFFERENCE, added),
        "permutation_test": test
        and {
            "p_value": test.p_value,
            "scores": test.scores,
            "scheme": test.scheme,
            "null_hypothesis": test.null_hypothesis,
        },
    }


def _restore_performance(performance: dict[str, Any]) -> Performance:
    test, added = performance["permutation_test"], performance["added_value"]
    fixed_only = performance["fixed_only_scores"]
    return Performance(
        metric=performance["metric"],
        higher_is_better=performance["higher_is_better"],
        fold_scores=floats(performance["fold_scores"]),
        score=Estimate(*_items(_ESTIMATE, performance["score"])),
        uninformed_scores=floats(performance["uninformed_scores"]),
        apparent=performance["apparent_score"],
        fixed_only_scores=fixed_only and floats(fixed_only),
        added_value=added and PairedDifference(*_items(_DIFFERENCE, added)),
        permutation=test
        and PermutationTest(
            test["p_value"], test["scores"], test["scheme"], test["null_hypothesis"]
        ),
    )


def _keyed(keys: tuple[str, ...], items: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(keys, items, strict=True))


def _items(keys: tuple[str, ...], keyed: dict[str, Any]) -> list[Any]:
    return [keyed[key] for key in keys]
