"""The fitted model of a run, and what it predicts."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.metrics import Reading
from fibe.scoring.model import Output
from fibe.scoring.probabilities import log_odds, through_sigmoid
from fibe.scoring.sklearn_engine import outputs_of
from fibe.task import Task


@dataclass(frozen=True)
class Predictions:
    """A model's predictions for some rows.

    Attributes
    ----------
    predicted : ndarray of shape (n_rows,)
        Values in the user's units, or class codes.
    outputs : ndarray of shape (n_outputs, n_rows)
        The values again, or probabilities: of the event, or of each of more classes.
    member_predicted, member_outputs : ndarray
        The same with a leading axis over the model's members: three for a consensus, else one.
    """

    predicted: np.ndarray
    outputs: Floats
    member_predicted: np.ndarray
    member_outputs: Floats

    def read(self, reading: Reading) -> np.ndarray:
        """The predictions as a `Metric` takes them."""
        return self.predicted if reading in ("value", "label") else self.outputs

    def take(self, rows: Ints | slice) -> "Predictions":
        return Predictions(*(getattr(self, part.name)[..., rows] for part in fields(self)))

    @staticmethod
    def joined(parts: Sequence["Predictions"]) -> "Predictions":
        """Several sets of rows, end to end."""
        columns = ([getattr(part, each.name) for part in parts] for each in fields(Predictions))
        return Predictions(*(np.concatenate(arrays, axis=-1) for arrays in columns))


@dataclass(frozen=True)
class Member:
    """One learner, fitted and calibrated.

    Attributes
    ----------
    estimators : list
        One fitted scikit-learn estimator. A support vector machine for more than two classes has
        one per class against the rest, or None for a class that it never saw.
    present : ndarray
        The class codes that it learned from.
    slopes, offsets : ndarray of shape (n_outputs,)
        Of the sigmoid on its log-odds; for regression, of the line into the user's units.
    is_linear, holds_rows : bool
        As for `Learner`.
    """

    name: str
    output: Output
    estimators: list[Any]
    present: Ints
    slopes: Floats
    offsets: Floats
    is_linear: bool
    holds_rows: bool

    def predict(self, X: Floats, n_classes: int) -> Floats:
        """Values or probabilities of shape (n_outputs, n_rows), for scaled columns."""
        if len(self.estimators) == 1:
            outputs = outputs_of(self.estimators[0], X, self.output, self.present, n_classes)
        else:
            outputs = np.array(
                [
                    np.full(len(X), -1.0) if e is None else e.decision_function(X)
                    for e in self.estimators
                ]
            )
        return calibrated(outputs, self.output, self.slopes, self.offsets)


def calibrated(outputs: Floats, output: Output, slopes: Floats, offsets: Floats) -> Floats:
    """A learner's outputs as values in the user's units, or as probabilities."""
    if output == "value":
        return outputs * slopes[:, None] + offsets[:, None]
    return through_sigmoid(log_odds(outputs, output), slopes[:, None], offsets[:, None])


@dataclass(frozen=True)
class FinalModel:
    """Predicts from the selected columns, cleaned but not yet scaled.

    Attributes
    ----------
    means, spreads : ndarray of shape (n_columns,)
    members : list of Member
        Empty if there is no feature; `n_members` of them otherwise.
    prior : ndarray of shape (n_outputs,)
        The training mean or prevalence, which a model with no feature predicts.
    threshold : float or None
        With two classes, the event is predicted from this probability up.
    is_balanced : bool
        With more classes, judge each probability relative to its class's prevalence.
    """

    task: Task
    means: Floats
    spreads: Floats
    members: list[Member]
    n_members: int
    prior: Floats
    threshold: float | None
    is_balanced: bool

    def predict(self, X: Floats) -> Predictions:
        if not self.members:
            return self.predict_from_prior(len(X))
        scaled = np.ascontiguousarray((X - self.means) / self.spreads)
        return self.decide(np.array([m.predict(scaled, self.task.n_classes) for m in self.members]))

    def predict_from_prior(self, n_rows: int) -> Predictions:
        """What this model would say if it knew no feature."""
        return self.decide(np.tile(self.prior[:, None], (self.n_members, 1, n_rows)))

    def predict_uninformed(self, n_rows: int, metric_name: str) -> Predictions:
        """The yardstick for a score: the prior, and the one label that does best by the metric."""
        flags_everyone = metric_name == "F1-score"
        threshold = None if self.threshold is None else 0.0 if flags_everyone else 0.5
        return replace(self, threshold=threshold, is_balanced=False).predict_from_prior(n_rows)

    def decide(self, member_outputs: Floats) -> Predictions:
        """Combine the members' values or probabilities, and choose labels."""
        outputs = member_outputs.mean(axis=0)
        return Predictions(
            self._choose(outputs), outputs, self._choose(member_outputs), member_outputs
        )

    def _choose(self, outputs: Floats) -> np.ndarray:
        if not self.task.n_classes:
            return outputs[..., 0, :]
        if self.threshold is not None:
            return (outputs[..., 0, :] >= self.threshold).astype(np.int64)
        if self.is_balanced:
            outputs = outputs / np.where(self.prior > 0, self.prior, np.inf)[:, None]
        return outputs.argmax(axis=-2)
