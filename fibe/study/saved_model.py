"""The final model as users meet it: within a result, or opened alone."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from fibe.arrays import Floats, Name
from fibe.study.predictor import Predictor
from fibe.study.tables import probabilities_by_class
from fibe.task import Classification


class Predicting:
    """The methods and attributes that need only the final model."""

    @property
    @abstractmethod
    def _predictor(self) -> Predictor: ...

    @property
    def threshold(self) -> float | None:
        """With two classes, the probability from which the final model predicts the event."""
        return self._predictor.model.threshold

    @property
    def pos_label(self) -> Any:
        """With two classes, the event."""
        return self._predictor.model.task.event

    @property
    def classes(self) -> list[Any]:
        """The classes in sorted order, which is that of `predict_proba`; empty for regression."""
        task = self._predictor.model.task
        return [task.classes[code] for code in getattr(task, "sorted_codes", [])]

    @property
    def columns(self) -> list[Name]:
        """The columns that `predict` needs."""
        return self._predictor.columns

    def predict(self, X: Any) -> np.ndarray:
        """The final model's predictions for raw new rows. Only `columns` are needed."""
        return self._predictor.model.task.decode(self._predictor.predict(X).predicted)

    def predict_proba(self, X: Any) -> Floats:
        """The final model's probabilities for raw new rows, as rows by `classes`."""
        task = self._predictor.model.task
        if not isinstance(task, Classification):
            raise ValueError("A regression study has no probabilities. Use predict.")
        return probabilities_by_class(task, self._predictor.predict(X))


@dataclass(frozen=True)
class SavedModel(Predicting):
    """What `load` gives for a study's `model` folder. It predicts as the study's result does.

    Attributes
    ----------
    outcome : str
        The name of what it predicts.
    final_features : list
    identifiers : list of str
        The names under which the study labelled its rows.
    holds_rows : bool
        Whether it contains, or may contain, rows of the patients that it learned from.
    """

    predictor: Predictor
    outcome: str
    final_features: list[Name]
    identifiers: list[str]
    holds_rows: bool

    @property
    def _predictor(self) -> Predictor:
        return self.predictor

    def __repr__(self) -> str:
        return f"SavedModel(outcome={self.outcome!r}, final_features={self.final_features!r})"
