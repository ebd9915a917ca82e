"""Applying a scikit-learn scorer to predictions that have been made already."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer

from fibe.metrics import Reading, ScorerMetric, by_output, with_both_classes
from fibe.scoring.sample import Sample
from fibe.task import Classification, Task

Read = Callable[[Reading], np.ndarray]


def apply_scorer(metric: ScorerMetric, task: Task, X: Any, y: np.ndarray, read: Read) -> float:
    """The scorer's value for the rows X, whose predictions `read` gives as `Metric` shapes them.

    A scorer sees the user's own labels. One given by name sees class codes, so that it counts
    the study's event as positive.
    """
    if isinstance(task, Classification):
        if isinstance(metric.scorer, str):
            task = Classification(tuple(range(task.n_classes)))
        stand_in: _StandIn = _Classifier(X, read, task)
    else:
        stand_in = _Regressor(X, read, task)
    return float(get_scorer(metric.scorer)(stand_in, X, task.decode(y)))


def check_scorer(metric: ScorerMetric, sample: Sample) -> None:
    """Raise if a scorer cannot even score perfect predictions of this outcome."""
    y, n_classes = sample.y, sample.task.n_classes
    outputs = by_output(np.eye(n_classes)[y].T) if n_classes else y

    def read(reading: Reading) -> np.ndarray:
        return y if reading == "label" else outputs

    try:
        apply_scorer(metric, sample.task, sample.columns.T, y, read)
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(
            f"The scorer '{metric.name}' cannot score this {sample.task.kind} outcome: {error} "
            "Use a named metric, or a scorer that is called as scorer(estimator, X, y) and uses "
            "only the estimator's predictions."
        ) from None


class _StandIn(BaseEstimator):
    """Answers as the fitted model did, for the one table that it predicted."""

    def __init__(self, X: Any, read: Read, task: Any) -> None:
        self.X, self.read, self.task = X, read, task

    def _answer(self, X: Any, reading: Reading) -> np.ndarray:
        if X is not self.X and not np.array_equal(X, self.X):
            raise ValueError("A scorer may only predict the rows that it is given, unchanged.")
        return self.read(reading)


class _Regressor(RegressorMixin, _StandIn):
    def predict(self, X: Any) -> np.ndarray:
        return self._answer(X, "value")


class _Classifier(ClassifierMixin, _StandIn):
    @property
    def classes_(self) -> np.ndarray:
        return self.task.decode(np.array(self.task.sorted_codes))

    def predict(self, X: Any) -> np.ndarray:
        return self.task.decode(self._answer(X, "label"))

    def predict_proba(self, X: Any) -> np.ndarray:
        return with_both_classes(self._answer(X, "probability"))[self.task.sorted_codes].T

    def decision_function(self, X: Any) -> np.ndarray:
        ranking = self._answer(X, "ranking")
        if len(ranking) > 1:
            return ranking.T
        return ranking[0] if self.task.sorted_codes == [0, 1] else -ranking[0]
