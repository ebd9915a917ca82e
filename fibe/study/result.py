"""What `fibe()` returns."""

import os
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import pandas as pd

from fibe.arrays import Name
from fibe.checks import flag
from fibe.study.findings import Findings
from fibe.study.predictor import Predictor
from fibe.study.presentation import Presentation
from fibe.study.saved_model import Predicting, SavedModel
from fibe.study.storage.loading import Saved
from fibe.study.storage.saving import save_study
from fibe.study.tables import six_outputs, validation_table
from fibe.study.text import summary_text


class FIBEResult(Predicting, Presentation, tuple):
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
    def _predictor(self) -> Predictor:
        return self.findings.predictor

    @property
    def settings(self) -> dict[str, Any]:
        """The options in force, defaults included."""
        return self.findings.settings

    def summary(self) -> str:
        """The findings in plain words."""
        return summary_text(self.findings)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the study to a folder that `load` opens, and return the folder's path.

        Its sub-folder `model` can be shared alone; `patients` holds all that is per patient.

        Parameters
        ----------
        path : str or path
            Made if need be. Other files in it are left alone.
        overwrite : bool, default=False
            Replace a different study, or files of the same names that fibe did not write.
        """
        folder = Path(path).expanduser()
        save_study(self.findings, folder, flag(overwrite, "overwrite"))
        return folder


def load(path: str | os.PathLike[str], *, trusted: Sequence[str] = ()) -> FIBEResult | SavedModel:
    """Open a folder that `FIBEResult.save` or `fibe run` wrote. None of its content is run.

    Parameters
    ----------
    path : str or path
        A study's folder, or its sub-folder `model`.
    trusted : list of str, optional
        The full names of types that the model may contain besides scikit-learn's estimators.
        If any are needed, `predict` raises an error that lists them.

    Returns
    -------
    FIBEResult or SavedModel
        The latter for a model alone: it has `predict`, `predict_proba` and what they need.

    Raises
    ------
    ValueError
        If the folder is not a saved study, is damaged, or comes from a newer fibe.
    """
    if not isinstance(trusted, list | tuple) or not all(isinstance(t, str) for t in trusted):
        raise ValueError(f"trusted must be a list of the names of types, not {trusted!r}.")
    saved = Saved(Path(path).expanduser(), trusted)
    return saved.model() if saved.is_model_alone else FIBEResult(saved.findings())
