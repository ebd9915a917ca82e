"""Fitting a run's final model."""

from dataclasses import replace

import numpy as np

from fibe.arrays import Floats
from fibe.method.calibration import OutOfFold
from fibe.method.design import Design
from fibe.method.final_model import FinalModel, Member
from fibe.method.outer_loop import Selection
from fibe.method.procedure import Procedure
from fibe.scoring.model import Learner
from fibe.scoring.sample import Sample, can_learn, folds_of_all_rows
from fibe.scoring.sklearn_engine import fit_on_codes


def fit_final_model(design: Design, selection: Selection) -> FinalModel:
    """Fit on all the design's rows. The outer folds supply the out-of-fold scores.

    A shuffled outcome can leave the rows with one class, and then there is nothing to fit.
    """
    procedure, columns = selection.procedure, design.columns_of(design.fixed + selection.voted)
    model = blank_model(design, procedure, columns)
    if not columns or not can_learn(design.sample, np.arange(len(design.sample.y))):
        return model
    model = replace(model, members=_fit_members(design.sample, procedure, columns))
    return OutOfFold(design, selection).calibrate(model)


def blank_model(design: Design, procedure: Procedure, columns: list[int]) -> FinalModel:
    """A model for these columns that has no members yet, and the usual threshold."""
    prior, threshold = procedure.task.uninformed_output(design.sample.y), None
    if procedure.task.n_classes == 2:
        threshold = float(prior[0]) if procedure.sampler else 0.5
    return FinalModel(
        task=procedure.task,
        means=design.means[columns],
        spreads=design.spreads[columns],
        members=[],
        n_members=len(procedure.model.learners),
        prior=prior,
        threshold=threshold,
        is_balanced=bool(procedure.sampler),
    )


def _fit_members(sample: Sample, procedure: Procedure, columns: list[int]) -> list[Member]:
    whole = folds_of_all_rows(sample, procedure.sampler, procedure.seed)
    rows = whole.balanced[0]
    X = np.ascontiguousarray(whole.sample.columns[columns].T[rows])
    targets = whole.sample.targets[rows]
    line = np.array([sample.spread]), np.array([sample.centre])
    present = np.unique(targets) if procedure.task.n_classes else np.empty(0, dtype=np.int64)
    return [
        Member(
            learner.name, learner.output, _fit_estimators(learner, procedure, X, targets), present,
            *line, is_linear=learner.is_linear, holds_rows=learner.holds_rows,
        )
        for learner in procedure.final_learners
    ]  # fmt: skip


def _fit_estimators(learner: Learner, procedure: Procedure, X: Floats, y: np.ndarray) -> list:
    estimator = learner.fresh(procedure.task, procedure.seed, procedure.is_auto)
    if learner.output != "margin" or procedure.task.n_classes == 2:
        return [fit_on_codes(estimator, X, y)]
    sides = [(y == code).astype(np.int64) for code in range(procedure.task.n_classes)]
    return [fit_on_codes(estimator, X, side) if side.any() else None for side in sides]
