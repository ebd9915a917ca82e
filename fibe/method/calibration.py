"""Calibrating a run's final model on out-of-fold outputs, and choosing its threshold.

The voted features were chosen with every row's help, so even their out-of-fold outputs look
better than new patients' will. Each outer fold's own list never saw that fold's test rows, so
its outputs are honest, though a little worse than the vote's. The default blends the two.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from fibe.arrays import Floats, Ints, Subset, comparable
from fibe.method.design import Design
from fibe.method.final_model import FinalModel, Member, Predictions, calibrated
from fibe.method.outer_loop import Selection
from fibe.method.procedure import Procedure
from fibe.metrics import STEEPEST_LINE, Metric, Shares, best_slope, by_output
from fibe.models.huber import HuberRidge
from fibe.scoring.compiled.logistic import WIDEST_NEWTON
from fibe.scoring.compiled.sigmoid import fit_sigmoids, smoothed_targets
from fibe.scoring.cross_fit import CrossFit
from fibe.scoring.model import Learner, Output
from fibe.scoring.probabilities import log_odds
from fibe.scoring.sample import can_learn, folds_of_all_rows, make_folds

_HONEST_SHARE = 0.75


class OutOfFold:
    """The final model's learners, fitted again in a run's outer folds."""

    def __init__(self, design: Design, selection: Selection) -> None:
        sample, procedure = design.sample, selection.procedure
        self.procedure, self.learners = procedure, procedure.final_learners
        self.voted = design.subset_of(design.fixed + selection.voted)
        self.folds = make_folds(sample, selection.splits, procedure.sampler, procedure.seed)
        self.own_lists: list[Subset] = []
        if not self.folds.tests or np.ptp(self.folds.truth.y) == 0:  # too few rows or groups
            self.folds = folds_of_all_rows(sample, procedure.sampler, procedure.seed)
        elif procedure.is_auto and selection.has_list_per_fold:
            self.own_lists = [
                design.subset_of(design.fixed + found.features)
                for found, (train, _) in zip(selection.stages[0], selection.splits, strict=True)
                if can_learn(sample, train)
            ]

    def calibrate(self, model: FinalModel) -> FinalModel:
        """The model with its members' calibration, and with the threshold that suits them."""
        members, outputs = list(model.members), []
        for at, learner in enumerate(self.learners):
            if model.task.n_classes or isinstance(learner.estimator, HuberRidge):
                by_subset = self._outputs(learner, [self.voted, *self.own_lists])
                members[at] = self._calibrated_member(members[at], by_subset)
                outputs.append(by_subset[self.voted])
        model = replace(model, members=members)
        if not model.task.n_classes:
            return model
        risks = _through_calibration(model, outputs).mean(axis=0)
        return with_best_threshold(model, self.procedure, self.folds.truth.y, risks)

    def apparent_predictions(self, model: FinalModel) -> Predictions:
        """From the final features, for the test rows of the very folds that chose them."""
        if not model.members:
            return model.predict_from_prior(len(self.folds.truth.y))
        outputs = [self._outputs(learner, [self.voted])[self.voted] for learner in self.learners]
        return model.decide(_through_calibration(model, outputs))

    def _outputs(self, learner: Learner, subsets: list[Subset]) -> dict[Subset, Floats]:
        distinct = [subset for subset in dict.fromkeys(subsets) if subset]
        if learner.output == "logit" and len(self.voted) > WIDEST_NEWTON:
            learner = replace(learner, engine=None)
        cross_fit = CrossFit(self.folds, learner, None, self.procedure.is_auto, self.procedure.seed)
        return dict(zip(distinct, cross_fit.outputs(distinct, ()), strict=True))

    def _calibrated_member(self, member: Member, by_subset: dict[Subset, Floats]) -> Member:
        """Take the blended slope, and the offset that then fits the voted features' outputs."""
        truth, voted = self.folds.truth, by_subset[self.voted]
        slopes = self._slopes(voted, member.output, truth.y)
        if self.own_lists:
            honest = self._honest_slopes(by_subset, member.output)
            slopes = slopes + _HONEST_SHARE * (np.minimum(honest, slopes) - slopes)
        if truth.n_classes:
            targets = _targets(truth.y, truth.n_classes)
            offsets = _offsets(slopes[:, None] * log_odds(voted, member.output), targets)
            return replace(member, slopes=slopes, offsets=offsets)
        offsets = member.offsets + (member.slopes - slopes) * voted.mean()
        return replace(member, slopes=slopes, offsets=offsets)

    def _honest_slopes(self, by_subset: dict[Subset, Floats], output: Output) -> Floats:
        """The slopes for the folds' own lists, in which an empty list counts as 0."""
        truth = self.folds.truth
        parts = zip(self.own_lists, map(slice, truth.starts, truth.starts[1:]), strict=True)
        listed = [(by_subset[subset][:, rows], truth.y[rows]) for subset, rows in parts if subset]
        if not listed:
            return np.zeros(len(by_subset[self.voted]))
        outputs, y = (np.concatenate(part, axis=-1) for part in zip(*listed, strict=True))
        return self._slopes(outputs, output, y) * len(y) / len(truth.y)

    def _slopes(self, outputs: Floats, output: Output, y: np.ndarray) -> Floats:
        if output == "value":
            return best_slope(y, outputs, most=STEEPEST_LINE * self.folds.sample.spread)
        return fit_calibration(outputs, output, y, self.folds.truth.n_classes)[0]


def fit_calibration(
    outputs: Floats, output: Output, y: Ints, n_classes: int
) -> tuple[Floats, Floats]:
    """Platt's slopes and offsets, which turn a classifier's outputs into probabilities."""
    scores, everything = log_odds(outputs, output)[None], np.array([[0, len(y)]])
    slopes, offsets = fit_sigmoids(scores, _targets(y, n_classes), everything)
    return slopes.ravel(), offsets.ravel()


def _targets(y: Ints, n_classes: int) -> np.ndarray:
    return smoothed_targets(by_output(y == np.arange(n_classes)[:, None]))


def _offsets(logits: Floats, targets: np.ndarray) -> Floats:
    """What each line of logits needs added, for its mean probability to be its mean target."""

    def excess(offset: float, line: Floats, share: float) -> float:
        return expit(line + offset).mean() - share

    return np.array(
        [
            brentq(excess, -line.max() - 30, 30 - line.min(), args=(line, share))
            for line, share in zip(logits, targets.mean(axis=1, dtype=float), strict=True)
        ]
    )


def _through_calibration(model: FinalModel, outputs: list[Floats]) -> Floats:
    pairs = zip(model.members, outputs, strict=True)
    return np.array([calibrated(each, m.output, m.slopes, m.offsets) for m, each in pairs])


def with_best_threshold(
    model: FinalModel, procedure: Procedure, y: Ints, risks: Floats
) -> FinalModel:
    """Move the threshold to where the metric is best on these rows, if the metric asks for that."""
    metric = procedure.metric.twin
    if model.threshold is None or model.is_balanced or not (metric and metric.from_shares):
        return model
    return replace(model, threshold=best_threshold(metric, y, risks[0]))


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
    best = int(comparable(metric.as_loss(metric.from_shares(shares))).argmin())
    return float((levels[best - 1] + levels[best]) / 2 if best else levels[0] / 2)
