"""What a study found, as plain data. The result, its report and its saved form are views of it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from fibe.arrays import Floats, Name
from fibe.method.record import Record
from fibe.stats.intervals import Estimate, PairedDifference
from fibe.stats.stability import Stability
from fibe.study.cohort import Patients
from fibe.study.predictor import Predictor
from fibe.study.resampling import PermutationTest
from fibe.study.second_cohort import SecondFindings
from fibe.study.validation import Validation
from fibe.task import Task


@dataclass(frozen=True)
class Performance:
    """The study's own metric.

    Attributes
    ----------
    score : Estimate
        The mean of `fold_scores`, with the interval that was asked for.
    uninformed_scores : ndarray
        In the same folds, for a model that knows no feature.
    apparent : float
        On the folds that chose the features, so optimistic.
    fixed_only_scores, added_value : ndarray, PairedDifference, or None
        With fixed features: their scores alone, and the study's scores minus those.
    """

    metric: str
    higher_is_better: bool
    fold_scores: Floats
    score: Estimate
    uninformed_scores: Floats
    apparent: float
    fixed_only_scores: Floats | None
    added_value: PairedDifference | None
    permutation: PermutationTest | None


@dataclass(frozen=True)
class Findings:
    """A finished study. Only `patients`, `validation` and `second` speak of single patients.

    Attributes
    ----------
    settings : dict
        The options in force, under `fibe()`'s names, as JSON values.
    about : dict
        Facts about the cohort and the software, as JSON values: see `study.about`.
    record : Record
        The searches and the vote of the run on all rows.
    stability : Stability
        Of the lists that the validation folds' runs voted for.
    left_out : dict
        The reason for each column that was never a candidate.
    cautions : list of str
        The warnings raised about the study.
    """

    settings: dict[str, Any]
    about: dict[str, Any]
    predictor: Predictor
    record: Record
    performance: Performance
    stability: Stability
    left_out: dict[Name, str]
    cleaning_log: dict[str, pd.DataFrame]
    cautions: list[str]
    patients: Patients
    validation: Validation
    second: SecondFindings | None

    @property
    def task(self) -> Task:
        return self.predictor.model.task
