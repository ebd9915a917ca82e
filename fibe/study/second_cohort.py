"""A second cohort: checked before the study starts, and predicted by its final model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Ints
from fibe.cohort.arguments import check_finite
from fibe.cohort.outcome import tidy_outcome
from fibe.cohort.recipe import Recipe
from fibe.method.final_model import Predictions
from fibe.method.procedure import Procedure
from fibe.metrics import Truth, check_metric_suits
from fibe.study.cohort import Cohort, column_beside, rows_with_outcome
from fibe.study.predictor import Predictor, named_frame
from fibe.study.validation import score_folds


@dataclass(frozen=True)
class SecondCohort:
    """Every row of `frame` is predicted. `y` holds the outcomes of the rows `scored`."""

    frame: pd.DataFrame
    scored: Ints
    y: np.ndarray


@dataclass(frozen=True)
class SecondFindings:
    """As `SecondCohort`, with the predictions. `score` is None without outcomes."""

    index: pd.Index
    scored: Ints
    y: np.ndarray
    predictions: Predictions
    score: float | None


def assemble_second_cohort(
    arguments: Mapping[str, Any], cohort: Cohort, recipe: Recipe, procedure: Procedure
) -> SecondCohort | None:
    """Check the second cohort against `recipe`, the cleaning learned from all of the first."""
    table, scores = arguments["inference_data_df"], arguments["inference_score_df"]
    if table is None:
        if scores is not None:
            raise ValueError("inference_score_df needs its features. Pass inference_data_df too.")
        return None
    frame = named_frame(table, "inference_data_df", cohort.input_columns)
    check_finite(frame, "inference_data_df")
    try:
        recipe.apply(frame, warn=False)
    except ValueError as error:
        raise ValueError(f"inference_data_df does not match the first cohort. {error}") from None
    if scores is None:
        return SecondCohort(frame, np.empty(0, dtype=np.int64), cohort.patients.y[:0])
    outcome = tidy_outcome(column_beside(table, scores, "inference_score_df", "inference_data_df"))
    scored = rows_with_outcome(outcome, cohort.is_cleaned, "inference_score_df")
    y = cohort.task.encode(outcome.iloc[scored], "inference_score_df")
    check_metric_suits(procedure.metric, cohort.task.kind, y)
    return SecondCohort(frame, scored, y)


def predict_second_cohort(
    second: SecondCohort, predictor: Predictor, procedure: Procedure
) -> SecondFindings:
    predictions, score = predictor.predict(second.frame), None
    if len(second.scored):
        task, X = procedure.task, second.frame.iloc[second.scored]
        truth = Truth.of_one_fold(second.y, task.n_classes)
        scores = score_folds(procedure.metric, task, truth, predictions.take(second.scored), X)
        score = float(scores[0])
    return SecondFindings(second.frame.index, second.scored, second.y, predictions, score)
