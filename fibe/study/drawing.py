"""A study's plots, drawn from its findings. Importing this loads matplotlib."""

import numpy as np
from matplotlib.axes import Axes

from fibe.checks import listing
from fibe.report import plots
from fibe.report.numbers import estimate_text
from fibe.study.measures.appraisal import Appraisal
from fibe.study.measures.rows import HeldOutRows, second_rows, validation_rows
from fibe.study.measures.table import class_measure
from fibe.study.small_cells import people_of


def draw_selection(appraisal: Appraisal, ax: Axes | None, validation: bool = False) -> Axes:
    record = appraisal.findings.record
    lists = appraisal.findings.validation.features if validation else record.fold_features
    names = list(dict.fromkeys([*record.voted, *(name for listed in lists for name in listed)]))
    chosen = np.array([[name in listed for name in names] for listed in map(set, lists)], bool)
    column = "Validation run" if validation else "Outer fold"
    return plots.plot_selection(chosen, names, record.voted, ax=ax, column=column)


def draw_search_path(appraisal: Appraisal, ax: Axes | None, fold: int | None = None) -> Axes:
    findings = appraisal.findings
    steps, n_folds = findings.record.history, len(findings.record.fold_features)
    if fold is not None:
        if fold not in range(1, n_folds + 1):
            raise ValueError(f"fold must be an outer fold from 1 to {n_folds}, not {fold!r}.")
        steps = steps[steps["fold"] == fold]
    return plots.plot_search_path(steps, f"Inner-fold loss: {findings.about['loss']}", ax)


class PredictionPlots:
    """The plots of held-out predictions: the validation loop's, or the second cohort's."""

    def __init__(self, appraisal: Appraisal, inference: bool = False) -> None:
        findings = appraisal.findings
        rows = second_rows(findings) if inference else validation_rows(findings)
        if rows is None:
            raise ValueError(
                "inference=True draws a second cohort with outcomes, and this study has none. "
                "Pass inference_data_df and inference_score_df to fibe()."
            )
        self.rows: HeldOutRows = rows
        self._appraisal, self._inference, self._task = appraisal, inference, findings.task

    def roc(self, ax: Axes | None = None) -> Axes:
        self._require_classes("An ROC curve")
        appraisal, classes = self._appraisal, self._class_names
        measures = appraisal.second if self._inference else appraisal.validated
        names = [class_measure("AUC", label) for label in classes] if classes else ["AUC"]
        notes = [f"AUC {estimate_text(*measures[name][:3], decimals=2)}" for name in names]
        return plots.plot_roc(
            self.rows.events.T, self.rows.predictions.outputs.T, classes, notes, ax
        )

    def calibration(self, ax: Axes | None = None) -> Axes:
        if not self._task.n_classes:
            return self.predictions(ax, binned=True)
        rows, classes = self.rows, self._class_names
        bootstrap = None if classes else rows.bootstrap
        risks = rows.predictions.outputs.T
        return plots.plot_calibration(rows.events.T, risks, classes, bootstrap, ax)

    def decision_curve(self, ax: Axes | None = None, label: object = None) -> Axes:
        self._require_classes("A decision curve")
        rows, output = self.rows, self._output_for(label)
        risks = rows.predictions.outputs[output]
        return plots.plot_decision_curve(rows.events[output], risks, rows.bootstrap, ax)

    def confusion(self, ax: Axes | None = None) -> Axes:
        self._require_classes("A confusion matrix")
        n = self._task.n_classes
        counts = np.bincount(self.rows.y * n + self.rows.predictions.predicted, minlength=n * n)
        return plots.plot_confusion(counts.reshape(n, n), self._task.classes, ax)

    def predictions(self, ax: Axes | None = None, binned: bool = False) -> Axes:
        if self._task.n_classes:
            return self.confusion(ax)
        rows, outcome = self.rows, self._appraisal.findings.about["outcome"]
        return plots.plot_predicted_observed(
            rows.y, rows.predictions.predicted, outcome, binned, people_of(rows.groups), ax
        )

    @property
    def _class_names(self) -> tuple[object, ...] | None:
        """None for the single curve of two classes."""
        return self._task.classes if self._task.n_classes > 2 else None

    def _output_for(self, label: object) -> int:
        classes = self._class_names
        if classes and label in classes:
            return classes.index(label)
        if not classes and label in (None, self._task.event):
            return 0
        raise ValueError(
            "A decision curve is for one event against the rest. Pass label= with one of "
            f"{listing(classes or [self._task.event])}."
        )

    def _require_classes(self, plot: str) -> None:
        if not self._task.n_classes:
            raise ValueError(
                f"{plot} needs an outcome with classes, but this study is regression. "
                "Use plot_predictions or plot_calibration."
            )
