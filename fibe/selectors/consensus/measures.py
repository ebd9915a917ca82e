"""The four measures of importance, on one set of rows and folds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from fibe.arrays import Floats, Split, Subset
from fibe.checks import listing, warn_user
from fibe.metrics import Metric, ScorerMetric, check_metric_suits, find_metric
from fibe.models.catalogue import find_model
from fibe.parallel import Workers
from fibe.scoring.custom import check_scorer
from fibe.scoring.model import Learner, Model
from fibe.scoring.sample import Sample
from fibe.scoring.scorer import Objective, SubsetScorer
from fibe.selectors.consensus.explaining import shap_importances
from fibe.selectors.consensus.fold_model import FoldModel, fit_fold
from fibe.selectors.consensus.forest_shap import FORESTS
from fibe.selectors.consensus.permutation import permutation_importances
from fibe.selectors.scores import pearson
from fibe.selectors.split_fit import as_model_sees

SCORED_METHODS = ("permutation", "lofo")
_COLUMNS_PER_TASK = 16


@dataclass(frozen=True)
class Measures:
    """Scores the columns of a sample. For every method, larger means more important.

    With `on_train`, permutation and SHAP use one model of all the rows, and not the `splits`.
    """

    sample: Sample
    model: Model
    metric: Metric | ScorerMetric
    splits: list[Split]
    on_train: bool
    n_repeats: int
    seed: int
    n_jobs: int | None

    def scores(self, methods: list[str]) -> Floats:
        """Raw scores of shape (n_columns, n_methods)."""
        for method in methods:
            if method in SCORED_METHODS:
                with self._blaming(method):
                    self._check_metric()
        return np.column_stack([self._finite_scores(method) for method in methods])

    def correlation(self) -> Floats:
        """Absolute Pearson correlation over all rows, without each column's own gaps."""
        columns, y = self.sample.columns, _as_numbers(self.sample)
        is_known = ~np.isnan(columns)
        is_whole, scores = is_known.all(axis=1), np.zeros(len(columns))
        if is_whole.any():
            scores[is_whole] = pearson(columns[is_whole].T, y)
        for at in np.flatnonzero(~is_whole & is_known.any(axis=1)):
            if np.ptp(y[is_known[at]]):
                scores[at] = pearson(columns[at, is_known[at], None], y[is_known[at]])[0]
        return scores

    def permutation(self) -> Floats:
        return permutation_importances(
            self._fold_models, self._quick_metric, self.n_repeats, self.seed, self._workers
        )

    def shap(self) -> Floats:
        return shap_importances(self._fold_models, self.seed, self._workers)

    def lofo(self) -> Floats:
        """How much worse the cross-validated metric is without each column."""
        n_columns, task = len(self.sample.columns), self.sample.task
        batches: list[tuple[Model, list[int | None]]] = [(self.model, [None])]
        if n_columns == 1:
            dummy = DummyClassifier() if task.n_classes else DummyRegressor()
            batches.append((find_model(dummy, task.kind), [None]))
        else:
            starts = range(0, n_columns, _COLUMNS_PER_TASK)
            batches += [
                (self.model, [*range(n_columns)[s : s + _COLUMNS_PER_TASK]]) for s in starts
            ]
        tasks = [
            (self.sample, split, Objective(model, self._quick_metric), left_out, self.seed)
            for split in self.splits
            for model, left_out in batches
        ]
        with Workers(self.n_jobs, threads=self.model.is_compiled) as workers:
            losses = np.concatenate(workers.map(_losses_without, tasks))
        losses = losses.reshape(len(self.splits), -1)
        return (losses[:, 1:] - losses[:, :1]).mean(axis=0)

    @cached_property
    def _fold_models(self) -> list[FoldModel]:
        """The fits that permutation and SHAP share."""
        rows = np.arange(len(self.sample.y))
        tasks = [
            (as_model_sees(self.sample, split[0], self.model), split, learner, self.seed)
            for split in ([(rows, rows)] if self.on_train else self.splits)
            for learner in self.model.learners
        ]
        return self._workers.map(fit_fold, tasks)

    @property
    def _workers(self) -> Workers:
        """Threads where fitting, predicting and explaining all leave Python."""
        threads = all(
            isinstance(learner.estimator, FORESTS) or (learner.engine and learner.is_linear)
            for learner in self.model.learners
        )
        return Workers(self.n_jobs, threads=threads)

    @property
    def _quick_metric(self) -> Metric | ScorerMetric:
        """The named metric, if one equals the scorer. Ours for probabilities clip and scale."""
        twin = getattr(self.metric, "twin", None)
        return twin if twin and twin.reads != "probability" else self.metric

    def _check_metric(self) -> None:
        check_metric_suits(self.metric, self.sample.task.kind, self.sample.y)
        if isinstance(self.metric, ScorerMetric):
            check_scorer(self.metric, self.sample)
        needs_probabilities = _reading(self.metric, self.sample) == "probability"
        if needs_probabilities and not _gives_probabilities(self.model):
            raise ValueError(
                f"It needs probabilities, but {self.model.name} has no predict_proba. Use "
                "scoring='balanced_accuracy', or another estimator."
            )

    def _finite_scores(self, method: str) -> Floats:
        with self._blaming(method):
            scores = getattr(self, method)()
            if not np.isfinite(scores).all():
                raise ValueError(
                    "A score is NaN or infinite. Check that the outcome varies in every test "
                    "fold, and if it does not, use fewer folds."
                )
        return scores

    @contextmanager
    def _blaming(self, method: str) -> Iterator[None]:
        """Name the method and the scorer in whatever a user's estimator or scorer raises."""
        try:
            yield
        except Exception as error:
            scorer = f" with the scorer '{self.metric.name}'" if method in SCORED_METHODS else ""
            raise ValueError(f"The method '{method}'{scorer} failed. {error}") from error


def chosen_metric(scoring: Any, model: Model, n_classes: int) -> Metric | ScorerMetric:
    """The user's metric, or else the usual one for the task."""
    if scoring is not None:
        return find_metric(scoring, "scoring")
    if n_classes <= 2:
        return find_metric("roc_auc" if n_classes else "r2")
    return find_metric("roc_auc_ovr" if _gives_probabilities(model) else "balanced_accuracy")


def read_as_by_sklearn(model: Model, metric: Metric | ScorerMetric, sample: Sample) -> Model:
    """The model, with a user's classifier giving the output that scikit-learn would score.

    The subset scorer would otherwise recalibrate some models' probabilities.
    """
    if model.is_compiled or not sample.task.n_classes:
        return model
    (learner,) = model.learners
    return replace(model, learners=(_with_output_for(learner, _reading(metric, sample)),))


def _with_output_for(learner: Learner, reading: str | None) -> Learner:
    if reading == "ranking" and hasattr(learner.estimator, "decision_function"):
        return replace(learner, output="score")
    if hasattr(learner.estimator, "predict_proba"):
        return replace(learner, output="probability")
    return learner


def _reading(metric: Metric | ScorerMetric, sample: Sample) -> str | None:
    """What the metric reads, if that is known. An AUC of several classes reads probabilities."""
    reading = getattr(getattr(metric, "twin", metric), "reads", None)
    return "probability" if reading == "ranking" and sample.task.n_classes > 2 else reading


def _gives_probabilities(model: Model) -> bool:
    return all(hasattr(learner.estimator, "predict_proba") for learner in model.learners)


def _losses_without(
    sample: Sample, split: Split, objective: Objective, left_out: list[int | None], seed: int
) -> Floats:
    """One fold's loss without each of these columns in turn. None leaves out nothing."""
    everything = tuple(range(len(sample.columns)))
    subsets: list[Subset] = [tuple(c for c in everything if c != out) for out in left_out]
    scorer = SubsetScorer(
        as_model_sees(sample, split[0], objective.model), [split], objective, seed
    )
    return objective.metric.as_loss(scorer.fold_scores(subsets, everything)[:, 0])


def _as_numbers(sample: Sample) -> Floats:
    """The outcome to correlate with: its own numbers, or text numbered in sorted order."""
    task = sample.task
    if task.n_classes <= 2:
        return sample.y.astype(np.float64)
    warn_user(
        f"Correlation treats the classes as ordered ({listing(task.classes)}). If they have no "
        "order, leave 'correlation' out of methods."
    )
    are_numbers = all(isinstance(label, Real) for label in task.classes)
    return (task.decode(sample.y) if are_numbers else sample.y).astype(np.float64)
