"""The third loop: repeat the whole run without some patients, and predict those."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Ints, Name, Split
from fibe.method.final_model import Predictions
from fibe.metrics import Metric, ScorerMetric, Truth, mean_of_defined
from fibe.scoring.custom import apply_scorer
from fibe.scoring.engine import offsets
from fibe.stats.intervals import Estimate, PairedDifference, corrected_t, paired_difference
from fibe.study.cohort import Cohort, Patients
from fibe.study.interval_guards import guards, units_of
from fibe.study.run import Job, Run, Runner
from fibe.task import Task


class HeldOut(NamedTuple):
    """What one validation fold's run chose and predicted, and what it would without features."""

    features: list[Name]
    predictions: Predictions
    uninformed: Predictions


@dataclass(frozen=True)
class Validation:
    """The validation folds, end to end. Fold f tested ``rows[starts[f]:starts[f + 1]]``.

    Attributes
    ----------
    rows : ndarray
        Positions among the analysed rows. With repeated folds, a row comes up several times.
    predictions, uninformed : Predictions
        By the folds' final models, and by models that know no feature.
    features : list of lists
        What each fold's run voted for.
    """

    rows: Ints
    starts: Ints
    train_sizes: Ints
    predictions: Predictions
    uninformed: Predictions
    features: list[list[Name]]

    @classmethod
    def of(cls, splits: Sequence[Split], folds: Iterable[HeldOut]) -> "Validation":
        features, predictions, uninformed = zip(*folds, strict=True)
        tests = [test for _, test in splits]
        return cls(
            rows=np.concatenate(tests),
            starts=offsets(tests),
            train_sizes=np.array([len(train) for train, _ in splits]),
            predictions=Predictions.joined(predictions),
            uninformed=Predictions.joined(uninformed),
            features=list(features),
        )

    @property
    def n_folds(self) -> int:
        return len(self.starts) - 1

    @property
    def test_to_train(self) -> float:
        return len(self.rows) / float(self.train_sizes.sum())

    @property
    def first_visits(self) -> Ints:
        """For each row that was tested, in input order, the place of its first prediction."""
        return np.unique(self.rows, return_index=True)[1]

    def difference(self, scores: Floats, others: Floats) -> PairedDifference:
        """One procedure's fold scores minus another's, in the folds where both are defined."""
        differences = scores - others
        return paired_difference(differences[~np.isnan(differences)], self.test_to_train)

    def truth(self, y: np.ndarray, n_classes: int) -> Truth:
        return Truth(y[self.rows], self.starts, n_classes)


def jobs_for(name: str, y: np.ndarray, splits: Sequence[Split]) -> list[Job]:
    return [Job(f"{name}{number}", y, *split) for number, split in enumerate(splits, start=1)]


def held_out(run: Run) -> HeldOut:
    assert run.predictions is not None and run.uninformed is not None
    return HeldOut(run.design.names_of(run.selection.voted), run.predictions, run.uninformed)


def validate_each(
    runner: Runner, name: str, designs: Sequence[tuple[np.ndarray, Sequence[Split]]]
) -> Iterable[Validation]:
    """Cross-validate the run once for each pair of an outcome and splits."""
    jobs = [
        job
        for at, (y, splits) in enumerate(designs, 1)
        for job in jobs_for(f"{name}{at}-", y, splits)
    ]
    folds = map(held_out, runner.run(jobs))
    return (Validation.of(splits, [next(folds) for _ in splits]) for _, splits in designs)


def score_folds(
    metric: Metric | ScorerMetric, task: Task, truth: Truth, predictions: Predictions, X: Any
) -> Floats:
    """The metric in each fold. Only a scorer looks at X, the frame of the rows in `truth`."""
    if isinstance(metric, Metric):
        return metric.by_fold(truth, predictions.read(metric.reads))
    parts = map(slice, truth.starts, truth.starts[1:])
    return np.array(
        [apply_scorer(metric, task, X.iloc[p], truth.y[p], predictions.take(p).read) for p in parts]
    )


def fold_scores(
    metric: Metric | ScorerMetric,
    cohort: Cohort,
    validation: Validation,
    *,
    y: np.ndarray | None = None,
    uninformed: bool = False,
) -> Floats:
    """The metric in each validation fold, for the cohort's outcome unless `y` replaces it."""
    truth = validation.truth(cohort.patients.y if y is None else y, cohort.task.n_classes)
    predictions = validation.uninformed if uninformed else validation.predictions
    X = cohort.frame.iloc[validation.rows] if isinstance(metric, ScorerMetric) else pd.DataFrame()
    return where_meaningful(metric, truth, score_folds(metric, cohort.task, truth, predictions, X))


def where_meaningful(metric: Metric | ScorerMetric, truth: Truth, scores: Floats) -> Floats:
    """Blank the folds with one outcome, where RMSE is only MAE and MCC is always 0."""
    is_unaffected = metric.twin is None or metric.twin.is_row_mean
    return scores if is_unaffected else np.where(truth.varies, scores, np.nan)


def fold_mean(
    metric: Metric | ScorerMetric, scores: Floats, validation: Validation, patients: Patients
) -> Estimate:
    """The mean of the folds' scores with its corrected t interval, within the metric's range."""
    defined = scores[~np.isnan(scores)]
    if not len(defined):
        return Estimate.undefined("it is undefined in every validation fold")
    mean = float(mean_of_defined(scores))
    low, high = corrected_t(defined, validation.test_to_train)
    if metric.twin:
        visits = validation.first_visits
        rows, predictions = validation.rows[visits], validation.predictions.take(visits)
        units = units_of(patients.y, patients.groups)[rows]
        found = Estimate(mean, low, high)
        for guard in guards(metric.twin, found, patients.y[rows], units, predictions):
            low, high = np.fmin(low, guard.low), np.fmax(high, guard.high)
        low, high = np.minimum(low, mean), np.maximum(high, mean)
    low, high = np.clip([low, high], *metric.bounds).tolist()
    return Estimate(mean, low, high, "one fold gives no interval" if math.isnan(low) else None)
