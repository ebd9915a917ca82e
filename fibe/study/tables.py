"""A study's predictions in the user's own labels: as lists, and as a table."""

from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Ints
from fibe.method.final_model import Predictions
from fibe.metrics import with_both_classes
from fibe.study.findings import Findings
from fibe.task import Classification, Task
from fibe.voting import WEIGHTED_VOTES


def six_outputs(findings: Findings) -> tuple[Any, ...]:
    """The items of the result's tuple."""
    task, patients, validation = findings.task, findings.patients, findings.validation
    visits, as_pair = validation.first_visits, findings.settings["probability"]
    rows, n_members = validation.rows[visits], findings.predictor.model.n_members
    subjects = [f"sub{position + 1}" for position in np.repeat(patients.positions[rows], n_members)]
    actual = task.decode(np.repeat(patients.y[rows], n_members)).tolist()
    predicted = _listed(task, validation.predictions.take(visits), as_pair)
    scores = findings.performance.fold_scores.tolist()
    if second := findings.second:
        predicted.append(_listed(task, second.predictions, as_pair))
        if second.score is not None:
            outcomes = _known_outcomes(task, second.y, second.scored, len(second.index))
            actual.append(np.repeat(outcomes, n_members).tolist())
            scores.append(second.score)
    return findings.record.features, subjects, actual, predicted, scores, vote_weights(findings)


def vote_weights(findings: Findings) -> pd.DataFrame | None:
    """The kept features' weights, under a weighted vote."""
    if findings.settings["voting_strictness"] not in WEIGHTED_VOTES:
        return None
    weights = findings.record.weights
    kept = weights.loc[weights["Feature"].isin(findings.record.voted), ["Feature", "Weight"]]
    kept["Relative Weight (%)"] = 100 * kept["Weight"] / kept["Weight"].sum()
    return kept.reset_index(drop=True)


def validation_table(findings: Findings) -> pd.DataFrame:
    """A row per patient that a validation fold tested. Folds count from 1."""
    patients, validation = findings.patients, findings.validation
    visits = validation.first_visits
    rows, predictions = validation.rows[visits], validation.predictions.take(visits)
    table = prediction_table(findings.task, predictions, patients.index[rows])
    table.insert(0, "fold", np.searchsorted(validation.starts, visits, side="right"))
    table.insert(1, "actual", findings.task.decode(patients.y[rows]))
    return table


def second_cohort_table(findings: Findings) -> pd.DataFrame:
    """A row per patient of the second cohort."""
    second, task = findings.second, findings.task
    assert second is not None
    table = prediction_table(task, second.predictions, second.index)
    if len(second.scored):
        table.insert(0, "actual", _known_outcomes(task, second.y, second.scored, len(table)))
    return table


def prediction_table(task: Task, predictions: Predictions, index: pd.Index) -> pd.DataFrame:
    """`predicted`, then the event's `probability` or a `probability_<class>` for each class."""
    columns = {"predicted": task.decode(predictions.predicted)}
    if task.n_classes == 2:
        columns["probability"] = predictions.outputs[0]
    elif task.n_classes:
        names = (f"probability_{label}" for label in task.classes)
        columns |= dict(zip(names, predictions.outputs, strict=True))
    return pd.DataFrame(columns, index=index)


def probabilities_by_class(task: Classification, predictions: Predictions) -> Floats:
    """Rows by classes, the classes in sorted order."""
    return with_both_classes(predictions.outputs)[task.sorted_codes].T


def _listed(task: Task, predictions: Predictions, as_pair: bool) -> list[Any]:
    """Each patient's entries, one per member in turn; with `as_pair`, labels and probabilities."""
    labels = task.decode(predictions.member_predicted.T.ravel()).tolist()
    if not as_pair:
        return labels
    chances = predictions.member_outputs.transpose(2, 0, 1).reshape(len(labels), -1)
    return [labels, (chances[:, 0] if task.n_classes == 2 else chances).tolist()]


def _known_outcomes(task: Task, y: np.ndarray, rows: Ints, n_rows: int) -> np.ndarray:
    """The outcomes at `rows`, and NaN elsewhere."""
    return pd.Series(task.decode(y), index=rows).reindex(range(n_rows)).to_numpy()
