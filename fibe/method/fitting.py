"""Fitting a run's final model, calibrated on out-of-fold scores."""

from dataclasses import replace

import numpy as np

from fibe.arrays import Floats, Ints, Split, Subset
from fibe.method.design import Design
from fibe.method.final_model import FinalModel, Member, Predictions, calibrated
from fibe.method.outer_loop import Selection
from fibe.method.procedure import Procedure
from fibe.metrics import Metric, Shares, by_output
from fibe.scoring.compiled.sigmoid import fit_sigmoids, smoothed_targets
from fibe.scoring.cross_fit import CrossFit
from fibe.scoring.model import Learner, Output
from fibe.scoring.probabilities import log_odds
from fibe.scoring.sample import Folds, Sample, make_folds
from fibe.scoring.sklearn_engine import fit_on_codes


def fit_final_model(design: Design, procedure: Procedure, selection: Selection) -> FinalModel:
    """Fit on all the design's rows. The outer folds supply the out-of-fold scores."""
    features = design.fixed + selection.voted
    columns = design.columns_of(features)
    model = blank_model(design, procedure, columns)
    if not columns:
        return model
    members = _fit_members(design.sample, procedure, columns)
    if not procedure.task.n_classes:
        return replace(model, members=members)
    folds = _calibration_folds(design.sample, procedure, selection.splits)
    held_out, truth = held_out_outputs(folds, procedure, design.subset_of(features)), folds.truth
    for at, outputs in enumerate(held_out):
        slopes, offsets = fit_calibration(outputs, members[at].output, truth.y, truth.n_classes)
        members[at] = replace(members[at], slopes=slopes, offsets=offsets)
    model = replace(model, members=members)
    return with_best_threshold(
        model, procedure, truth.y, calibrated_outputs(model, held_out).mean(0)
    )


def blank_model(design: Design, procedure: Procedure, columns: list[int]) -> FinalModel:
    """A model for these columns that has no members yet, and the usual threshold."""
    prior, threshold = procedure.task.constant_outputs(design.sample.y)[0], None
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


def apparent_predictions(
    design: Design, procedure: Procedure, selection: Selection, model: FinalModel
) -> tuple[Folds, Predictions]:
    """Out-of-fold predictions from the final features, in the very folds that chose them."""
    folds = _calibration_folds(design.sample, procedure, selection.splits)
    if not model.members:
        return folds, model.predict_from_prior(len(folds.truth.y))
    held_out = held_out_outputs(folds, procedure, design.subset_of(design.fixed + selection.voted))
    return folds, model.decide(calibrated_outputs(model, held_out))


def held_out_outputs(folds: Folds, procedure: Procedure, subset: Subset) -> list[Floats]:
    """Each learner's raw outputs for the folds' test rows, as (n_outputs, n_rows)."""
    weighted, seed = procedure.objective.weighted, procedure.seed
    return [
        CrossFit(folds, learner, None, weighted, seed).outputs([subset], ())[0]
        for learner in procedure.model.learners
    ]


def _calibration_folds(sample: Sample, procedure: Procedure, splits: list[Split]) -> Folds:
    """The outer folds or, if they cannot test every class that there is, the training rows."""
    folds = make_folds(sample, splits, procedure.sampler, procedure.seed)
    if folds.tests and np.ptp(folds.truth.y) > 0:
        return folds
    return _all_rows_as_one_fold(sample, procedure)


def _all_rows_as_one_fold(sample: Sample, procedure: Procedure) -> Folds:
    rows = np.arange(len(sample.y))
    return make_folds(sample, [(rows, rows)], procedure.sampler, procedure.seed)


def _fit_members(sample: Sample, procedure: Procedure, columns: list[int]) -> list[Member]:
    whole = _all_rows_as_one_fold(sample, procedure)
    rows = whole.balanced[0]
    X = np.ascontiguousarray(whole.sample.columns[columns].T[rows])
    targets, line = (
        whole.sample.targets[rows],
        (np.array([sample.spread]), np.array([sample.centre])),
    )
    present = np.unique(targets) if procedure.task.n_classes else np.empty(0, dtype=np.int64)
    return [
        Member(
            learner.name, learner.output, _fit_estimators(learner, procedure, X, targets), present,
            *line, is_linear=learner.is_linear, holds_rows=learner.holds_rows,
        )
        for learner in procedure.model.learners
    ]  # fmt: skip


def _fit_estimators(learner: Learner, procedure: Procedure, X: Floats, y: np.ndarray) -> list:
    estimator = learner.fresh(procedure.task, procedure.seed, procedure.objective.weighted)
    if learner.output != "margin" or procedure.task.n_classes == 2:
        return [fit_on_codes(estimator, X, y)]
    sides = [(y == code).astype(np.int64) for code in range(procedure.task.n_classes)]
    return [fit_on_codes(estimator, X, side) if side.any() else None for side in sides]


def fit_calibration(
    outputs: Floats, output: Output, y: Ints, n_classes: int
) -> tuple[Floats, Floats]:
    """The slopes and offsets that turn a classifier's outputs into probabilities."""
    targets = smoothed_targets(by_output(y == np.arange(n_classes)[:, None]))
    slopes, offsets = fit_sigmoids(
        log_odds(outputs, output)[None], targets, np.array([[0, len(y)]])
    )
    return slopes.ravel(), offsets.ravel()


def with_best_threshold(
    model: FinalModel, procedure: Procedure, y: Ints, risks: Floats
) -> FinalModel:
    """Move the threshold to where the metric is best on these rows, if the metric asks for that."""
    metric = procedure.metric.twin
    if model.threshold is None or model.is_balanced or not (metric and metric.from_shares):
        return model
    return replace(model, threshold=best_threshold(metric, y, risks[0]))


def calibrated_outputs(model: FinalModel, held_out: list[Floats]) -> Floats:
    """The members' held-out outputs through their calibration."""
    pairs = zip(model.members, held_out, strict=True)
    return np.array([calibrated(outputs, m.output, m.slopes, m.offsets) for m, outputs in pairs])


def best_threshold(metric: Metric, y: Ints, risks: Floats) -> float:
    """The cut, midway between two risks, at which the metric is best; the lowest among ties."""
    assert metric.from_shares is not None
    levels, level_of_row = np.unique(risks, return_inverse=True)
    flagged = np.bincount(level_of_row)[::-1].cumsum()[::-1] / len(y)
    caught = np.bincount(level_of_row, y)[::-1].cumsum()[::-1] / len(y)
    prevalence = y.mean()
    shares = Shares(
        actual=np.array([[1 - prevalence], [prevalence]]),
        predicted=np.array([1 - flagged, flagged]),
        both=np.array([1 - prevalence - flagged + caught, caught]),
    )
    best = int(metric.as_loss(metric.from_shares(shares)).round(12).argmin())
    return float((levels[best - 1] + levels[best]) / 2 if best else levels[0] / 2)
