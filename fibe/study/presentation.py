"""The measures, plots and report of a result."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fibe.study.findings import Findings
from fibe.study.measures.appraisal import Appraisal
from fibe.study.measures.inference import Inference
from fibe.study.measures.sample_size import StudySize
from fibe.study.measures.table import FIGURES, NOTES, measure_table
from fibe.study.measures.validated import subgroup_table
from fibe.study.reporting.document import notebook_html, write_report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from fibe.study.drawing import PredictionPlots


class Presentation:
    """The part of `FIBEResult` that measures, draws and reports.

    Every plot takes matplotlib axes as `ax`, or makes its own, and returns them. With
    `inference=True` a plot shows the second cohort instead of the validation loop.
    """

    findings: Findings

    @cached_property
    def _appraisal(self) -> Appraisal:
        return Appraisal(self.findings)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The `estimate`, `low` and `high` of every measure, by name, from the validation loop."""
        return measure_table(self._appraisal.validated, FIGURES)

    @property
    def metric_notes(self) -> pd.DataFrame:
        """For each row of `metrics`, the `method` of its interval and the `reason` for any NaN."""
        return measure_table(self._appraisal.validated, NOTES)

    @cached_property
    def subgroup_metrics(self) -> pd.DataFrame | None:
        """The measures by subgroup, level and name; None without `subgroups`."""
        subgroups = self._appraisal.subgroups
        return subgroup_table(subgroups) if subgroups else None

    @property
    def sample_size(self) -> StudySize:
        """The `actual` number of rows, and the `minimum` by Riley's criteria."""
        return self._appraisal.size

    @property
    def inference(self) -> Inference | None:
        """The second cohort's `predictions`, `score`, `interval` and `metrics`, or None."""
        return self._appraisal.inference

    def plot_selection(self, ax: "Axes | None" = None, *, validation: bool = False) -> "Axes":
        """Which outer fold chose which feature; with `validation`, which validation run did."""
        from fibe.study.drawing import draw_selection

        return draw_selection(self._appraisal, ax, validation)

    def plot_search_path(self, ax: "Axes | None" = None, *, fold: int | None = None) -> "Axes":
        """The loss along every outer fold's search, or step by step for one `fold`, from 1."""
        from fibe.study.drawing import draw_search_path

        return draw_search_path(self._appraisal, ax, fold)

    def plot_roc(self, ax: "Axes | None" = None, *, inference: bool = False) -> "Axes":
        """The ROC curve of the event, or of each class against the rest."""
        return self._plots(inference).roc(ax)

    def plot_calibration(self, ax: "Axes | None" = None, *, inference: bool = False) -> "Axes":
        """The observed share of events, or the mean outcome, against the prediction."""
        return self._plots(inference).calibration(ax)

    def plot_decision_curve(
        self, ax: "Axes | None" = None, *, label: Any = None, inference: bool = False
    ) -> "Axes":
        """Net benefit by threshold. With more than two classes, `label` names the event."""
        return self._plots(inference).decision_curve(ax, label)

    def plot_predictions(self, ax: "Axes | None" = None, *, inference: bool = False) -> "Axes":
        """Observed against predicted: a dot for each row or, for classes, the confusion matrix."""
        return self._plots(inference).predictions(ax)

    def plot_confusion(self, ax: "Axes | None" = None, *, inference: bool = False) -> "Axes":
        """The rows of each observed class by predicted class."""
        return self._plots(inference).confusion(ax)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write the study as one HTML file that holds no patient's row, and return its path."""
        return write_report(self._appraisal, path)

    def _repr_html_(self) -> str:
        return notebook_html(self._appraisal)

    def _plots(self, inference: bool) -> "PredictionPlots":
        from fibe.study.drawing import PredictionPlots

        return PredictionPlots(self._appraisal, inference)
