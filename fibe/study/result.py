"""What `fibe()` returns."""

from functools import cached_property
from operator import itemgetter
from typing import Any, Self

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Name
from fibe.study.findings import Findings
from fibe.study.presentation import Presentation
from fibe.study.tables import probabilities_by_class, six_outputs, validation_table
from fibe.study.text import summary_text
from fibe.task import Classification


class FIBEResult(Presentation, tuple):
    """A finished study: a tuple of six, with attributes besides. docs/result.md lists them all.

    It unpacks as ``final_features, subjectList, actualScore, predictedScore,
    validationPerformance, dfw``.
    """

    findings: Findings

    def __new__(cls, findings: Findings) -> Self:
        result = super().__new__(cls, six_outputs(findings))
        result.findings = findings
        return result

    def __reduce__(self) -> tuple[type, tuple[Findings]]:
        return type(self), (self.findings,)

    def __repr__(self) -> str:
        return self.summary()

    final_features = property(itemgetter(0), doc="The fixed features, then the voted ones.")
    subjectList = property(itemgetter(1), doc="'sub1', 'sub2', ... by position in the input.")
    actualScore = property(itemgetter(2), doc="The outcomes, in the user's own labels.")
    predictedScore = property(itemgetter(3), doc="The validation loop's predictions.")
    validationPerformance = property(itemgetter(4), doc="The metric in each validation fold.")
    dfw = property(itemgetter(5), doc="The kept features' weights under a weighted vote.")

    @property
    def score(self) -> float:
        """The metric's mean over the validation folds: the figure to publish."""
        return self.findings.performance.score.estimate

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `score`."""
        return self.findings.performance.score[1:3]

    @property
    def apparent_score(self) -> float:
        """The metric on the folds that chose the features. Optimistic: do not publish it."""
        return self.findings.performance.apparent

    @property
    def added_value(self) -> Any:
        """With fixed features, the score minus theirs alone: `mean`, `low`, `high`, `t`, `p`."""
        return self.findings.performance.added_value

    @property
    def p_value(self) -> float | None:
        """Of the permutation test; None without `n_permutations`."""
        test = self.findings.performance.permutation
        return test.p_value if test else None

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The validation loop's prediction for each patient, on the user's index."""
        return validation_table(self.findings)

    @property
    def fold_features(self) -> list[list[Name]]:
        """What each outer fold chose in the run on all rows."""
        return self.findings.record.fold_features

    @property
    def validation_features(self) -> list[list[Name]]:
        """What each validation fold's run voted for."""
        return self.findings.validation.features

    @property
    def weights(self) -> pd.DataFrame:
        """The count and weight of every feature in `fold_features`."""
        return self.findings.record.weights

    @property
    def history(self) -> pd.DataFrame:
        """Every step of the searches in the run on all rows."""
        return self.findings.record.history

    @property
    def stability(self) -> float:
        """How far `validation_features` agree: 1 if identical, about 0 if drawn at random."""
        return self.findings.stability.estimate

    @property
    def stability_interval(self) -> tuple[float, float]:
        """The approximate 95% interval of `stability`."""
        return self.findings.stability[1:3]

    @property
    def cleaning_log(self) -> dict[str, pd.DataFrame]:
        """`dropped_features_log`, `mapping_list` and `imputation_log` of the run on all rows."""
        return self.findings.cleaning_log

    @property
    def threshold(self) -> float | None:
        """With two classes, the probability from which the final model predicts the event."""
        return self.findings.predictor.model.threshold

    @property
    def pos_label(self) -> Any:
        """With two classes, the event."""
        return self.findings.task.event

    @property
    def classes(self) -> list[Any]:
        """The classes in sorted order, which is that of `predict_proba`; empty for regression."""
        task = self.findings.task
        return [task.classes[code] for code in getattr(task, "sorted_codes", [])]

    @property
    def columns(self) -> list[Name]:
        """The columns that `predict` needs."""
        return self.findings.predictor.columns

    @property
    def settings(self) -> dict[str, Any]:
        """The options in force, defaults included."""
        return self.findings.settings

    def predict(self, X: Any) -> np.ndarray:
        """The final model's predictions for raw new rows. Only `columns` are needed."""
        return self.findings.task.decode(self.findings.predictor.predict(X).predicted)

    def predict_proba(self, X: Any) -> Floats:
        """The final model's probabilities for raw new rows, as rows by `classes`."""
        task = self.findings.task
        if not isinstance(task, Classification):
            raise ValueError("A regression study has no probabilities. Use predict.")
        return probabilities_by_class(task, self.findings.predictor.predict(X))

    def summary(self) -> str:
        """The findings in plain words."""
        return summary_text(self.findings)
