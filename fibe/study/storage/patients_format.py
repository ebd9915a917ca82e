"""patients.json: all that a study knows of single patients."""

from typing import Any

import numpy as np

from fibe.method.final_model import Predictions
from fibe.study.cohort import Patients
from fibe.study.findings import Findings
from fibe.study.second_cohort import SecondFindings
from fibe.study.storage.frames import describe_index, restore_index
from fibe.study.storage.values import floats, integers
from fibe.study.validation import Validation
from fibe.task import Task


def describe_patients(findings: Findings) -> dict[str, Any]:
    patients, validation, second = findings.patients, findings.validation, findings.second
    return {
        "analysed": {
            "index": describe_index(patients.index),
            "positions": patients.positions,
            "outcomes": patients.y,
            "groups": patients.groups,
            "subgroups": patients.subgroups,
        },
        "validation": {
            "rows": validation.rows,
            "fold_starts": validation.starts,
            "train_sizes": validation.train_sizes,
            "features": validation.features,
            "predictions": _describe_predictions(validation.predictions),
            "uninformed": _describe_predictions(validation.uninformed),
        },
        "second_cohort": second
        and {
            "index": describe_index(second.index),
            "scored_rows": second.scored,
            "outcomes": second.y,
            "predictions": _describe_predictions(second.predictions),
            "score": second.score,
        },
    }


def restore_patients(analysed: dict[str, Any], task: Task) -> Patients:
    groups, subgroups = analysed["groups"], analysed["subgroups"]
    return Patients(
        index=restore_index(analysed["index"]),
        positions=integers(analysed["positions"]),
        y=_outcomes(analysed["outcomes"], task),
        groups=None if groups is None else integers(groups),
        subgroups={name: np.array(levels, dtype=object) for name, levels in subgroups.items()},
    )


def restore_validation(validation: dict[str, Any], task: Task) -> Validation:
    return Validation(
        rows=integers(validation["rows"]),
        starts=integers(validation["fold_starts"]),
        train_sizes=integers(validation["train_sizes"]),
        predictions=_restore_predictions(validation["predictions"], task),
        uninformed=_restore_predictions(validation["uninformed"], task),
        features=validation["features"],
    )


def restore_second_cohort(second: dict[str, Any] | None, task: Task) -> SecondFindings | None:
    if second is None:
        return None
    return SecondFindings(
        index=restore_index(second["index"]),
        scored=integers(second["scored_rows"]),
        y=_outcomes(second["outcomes"], task),
        predictions=_restore_predictions(second["predictions"], task),
        score=second["score"],
    )


def _describe_predictions(predictions: Predictions) -> dict[str, Any]:
    described = {"predicted": predictions.predicted, "outputs": predictions.outputs}
    if len(predictions.member_outputs) > 1:
        described["member_predicted"] = predictions.member_predicted
        described["member_outputs"] = predictions.member_outputs
    return described


def _restore_predictions(described: dict[str, Any], task: Task) -> Predictions:
    predicted, outputs = described["predicted"], described["outputs"]
    return Predictions(
        predicted=_outcomes(predicted, task),
        outputs=floats(outputs),
        member_predicted=_outcomes(described.get("member_predicted", [predicted]), task),
        member_outputs=floats(described.get("member_outputs", [outputs])),
    )


def _outcomes(values: list[Any], task: Task) -> np.ndarray:
    return integers(values) if task.n_classes else floats(values)
