"""The nested cross-validation that decides how many clusters to ask for."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints, Split, comparable
from fibe.metrics import METRICS
from fibe.parallel import Workers
from fibe.scoring.model import Model
from fibe.scoring.sample import Sample
from fibe.scoring.scorer import Objective, SubsetScorer
from fibe.selectors.fesc.clustering import Consensus, Selection
from fibe.selectors.split_fit import as_model_sees, usable_splits


class _Trial(NamedTuple):
    """By candidate: what a split's training rows select, and the error on its test rows."""

    selections: list[Selection]
    errors: Floats  # NaN where the selection is empty


@dataclass(frozen=True)
class OuterFold:
    """What one outer fold found.

    Attributes
    ----------
    inner_errors : ndarray of shape (n_candidates, n_inner_folds)
    feasible : list of int
        Positions of the candidates that selected something on every set of rows.
    choice : int or None
        The position of the best of them.
    error : float
        The error of its selection on the held-out rows; NaN without a choice.
    """

    inner_errors: Floats
    feasible: list[int]
    choice: int | None
    selection: Selection
    error: float

    @property
    def inner_error(self) -> float:
        """The mean over the inner folds for the chosen candidate."""
        return float(self.inner_errors[self.choice].mean())


@dataclass(frozen=True)
class Search:
    """The candidates, in rising order, and how each is tried."""

    candidates: list[int]
    consensus: Consensus
    model: Model
    seed: int

    def run(self, sample: Sample, nests: list[list[Split]], n_jobs: int | None) -> list[OuterFold]:
        """Try every candidate on every split. A nest is an outer split and then its inner ones."""
        tasks = [(sample, split) for nest in nests for split in nest]
        with Workers(n_jobs, threads=False) as workers:  # clustering is mostly Python
            trials = iter(workers.map(self._try, tasks))
        return [_outer_fold(*(next(trials) for _ in nest)) for nest in nests]

    def _try(self, sample: Sample, split: Split) -> _Trial:
        selections = self.consensus.select(sample.columns[:, split[0]], self.candidates)
        objective = Objective(self.model, METRICS["Accuracy"])
        seen = as_model_sees(sample, split[0], self.model)
        subsets = [selection.features for selection in selections]
        errors = 1 + SubsetScorer(seen, [split], objective, self.seed).losses(subsets)
        return _Trial(selections, np.where([bool(subset) for subset in subsets], errors, np.nan))


def nested_splits(
    outer_cv: Any, inner_cv: Any, sample: Sample, groups: Ints | None, seed: int
) -> list[list[Split]]:
    """For each outer fold, its own split and then the inner ones, all as rows of `sample`."""
    nests = []
    for train, test in usable_splits(outer_cv, sample, groups, seed, "outer_cv"):
        own_groups = None if groups is None else groups[train]
        try:
            inner = usable_splits(
                inner_cv, sample.restricted_to(train), own_groups, seed, "inner_cv"
            )
        except ValueError as error:
            raise ValueError(f"An outer fold's training rows cannot be split. {error}") from None
        nests.append([(train, test), *((train[fit], train[held]) for fit, held in inner)])
    if len({len(nest) for nest in nests}) > 1:
        raise ValueError(
            "inner_cv must give the same number of folds in every outer fold. Use a number of "
            "folds, or a splitter with a fixed n_splits."
        )
    return nests


def winning_fold(folds: list[OuterFold]) -> int:
    """The lowest outer error; then the lowest inner error, the fewest features, the earliest."""
    standings = [
        (*comparable([fold.error, fold.inner_error]), len(fold.selection.features), at)
        for at, fold in enumerate(folds)
        if fold.feasible
    ]
    return min(standings)[-1]


def _outer_fold(outer: _Trial, *inner: _Trial) -> OuterFold:
    inner_errors = np.column_stack([trial.errors for trial in inner])
    means = comparable(inner_errors.mean(axis=1))
    feasible = np.flatnonzero(~np.isnan(means) & ~np.isnan(outer.errors)).tolist()
    if not feasible:
        return OuterFold(inner_errors, [], None, Selection([], ()), np.nan)
    choice = feasible[means[feasible].argmin()]
    selection, error = outer.selections[choice], float(outer.errors[choice])
    return OuterFold(inner_errors, feasible, choice, selection, error)
