"""The subset scorer: the cross-validated loss of each subset in a batch."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from fibe.arrays import Floats, Split, Subset
from fibe.metrics import Metric, Reading, ScorerMetric, mean_of_defined, with_both_classes
from fibe.parallel import stop_if_abandoned
from fibe.scoring.cross_fit import CrossFit
from fibe.scoring.custom import apply_scorer
from fibe.scoring.model import Model
from fibe.scoring.sample import Sample, make_folds

# A batch is worked off in chunks that are short enough for Ctrl-C and small enough for memory.
_CHUNK_SECONDS = 0.2
_CHUNK_VALUES = 2**20


@dataclass(frozen=True)
class Objective:
    """What is fitted, and what is measured.

    Attributes
    ----------
    is_auto : bool
        As for `CrossFit`.
    sampler : bool or imbalanced-learn sampler
        Resamples the training rows of every fit. True oversamples at random.
    """

    model: Model
    metric: Metric | ScorerMetric
    is_auto: bool = False
    sampler: Any = False


class SubsetScorer:
    """Scores subsets of a sample's columns, always on the same folds. For one thread.

    A compiled engine does the fits if the model has one, and scikit-learn otherwise.
    """

    def __init__(
        self, sample: Sample, splits: Sequence[Split], objective: Objective, seed: int = 0
    ) -> None:
        self.objective, self.seed = objective, seed
        self.folds = make_folds(sample, splits, objective.sampler, seed)
        self._cross_fits: dict[tuple[int, Reading], CrossFit] = {}
        self._known: dict[Subset, float] = {}
        self._chunk_size = 2
        width = len(sample.y) * max(len(splits), 1) * max(sample.task.n_classes, 1)
        self._largest_chunk = max(1, _CHUNK_VALUES // width)

    def losses(self, subsets: Sequence[Subset], base: Subset = ()) -> Floats:
        """Each subset's loss, averaged over the folds; infinite if it is defined in none.

        Subsets are sorted tuples of column indices. The empty one is the model with no feature.
        `base` speeds things up when the subsets are its neighbours.
        """
        known = self._known
        unknown = [subset for subset in dict.fromkeys(subsets) if subset not in known]
        if unknown and self.folds.tests:
            metric = self.objective.metric.twin or self.objective.metric
            means = mean_of_defined(metric.as_loss(self._scores(unknown, base, metric)))
            known.update(
                zip(unknown, np.where(np.isnan(means), np.inf, means).tolist(), strict=True)
            )
        return np.array([known.get(subset, np.inf) for subset in subsets])

    def fold_scores(self, subsets: Sequence[Subset], base: Subset = ()) -> Floats:
        """The metric itself, as (n_subsets, n_folds). A consensus gets its members' mean."""
        return self._scores(subsets, base, self.objective.metric)

    def _scores(
        self, subsets: Sequence[Subset], base: Subset, metric: Metric | ScorerMetric
    ) -> Floats:
        scores = np.empty((len(subsets), len(self.folds.tests)))
        pending = [at for at, subset in enumerate(subsets) if subset]
        if len(pending) < len(subsets):
            scores[:] = self._featureless_scores(metric)
        done = 0
        while done < len(pending):
            stop_if_abandoned()
            chunk, started = pending[done : done + self._chunk_size], time.perf_counter()
            scores[chunk] = self._chunk_scores([subsets[at] for at in chunk], base, metric)
            pace = len(chunk) / max(time.perf_counter() - started, 1e-6)
            self._chunk_size = min(max(1, int(pace * _CHUNK_SECONDS)), self._largest_chunk)
            done += len(chunk)
        return scores

    def _chunk_scores(
        self, subsets: list[Subset], base: Subset, metric: Metric | ScorerMetric
    ) -> Floats:
        n_members = len(self.objective.model.learners)
        readers = (partial(self._predict, member, subsets, base) for member in range(n_members))
        return np.add.reduce([self._measure(metric, subsets, read) for read in readers]) / n_members

    def _predict(
        self, member: int, subsets: list[Subset], base: Subset, reading: Reading
    ) -> np.ndarray:
        if (member, reading) not in self._cross_fits:
            learner, is_auto = self.objective.model.learners[member], self.objective.is_auto
            cross_fit = CrossFit(self.folds, learner, reading, is_auto, self.seed)
            self._cross_fits[member, reading] = cross_fit
        return self._cross_fits[member, reading].predict(subsets, base)

    def _featureless_scores(self, metric: Metric | ScorerMetric) -> Floats:
        """The scores of the training mean or prevalence."""
        folds, sample = self.folds, self.folds.sample
        by_fold = np.array([sample.task.uninformed_output(sample.y[rows]) for rows in folds.trains])
        outputs = np.repeat(by_fold.T, np.diff(folds.truth.starts), axis=-1)[None]

        def read(reading: Reading) -> np.ndarray:
            if reading == "label":
                return with_both_classes(outputs).argmax(axis=1)
            return outputs[:, 0] if reading == "value" else outputs

        return self._measure(metric, [()], read)[0]

    def _measure(self, metric: Metric | ScorerMetric, subsets: list[Subset], read: Any) -> Floats:
        """Scores by subset and fold, from a function that gives the predictions."""
        truth, sample = self.folds.truth, self.folds.sample
        if isinstance(metric, Metric):
            return metric.by_fold(truth, read(metric.reads))
        read, scores = cache(read), np.empty((len(subsets), len(self.folds.tests)))
        for s, f in np.ndindex(scores.shape):
            X = sample.columns[list(subsets[s])].T[self.folds.tests[f]]
            part = slice(truth.starts[f], truth.starts[f + 1])
            read_part = partial(_read_part, read, s, part)
            scores[s, f] = apply_scorer(metric, sample.task, X, truth.y[part], read_part)
        return scores


def _read_part(read: Any, subset: int, rows: slice, reading: Reading) -> np.ndarray:
    return read(reading)[subset][..., rows]
