"""One learner's out-of-fold predictions for batches of subsets, whichever engine makes them."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from fibe.arrays import Flags, Floats, Ints, Subset
from fibe.metrics import Reading, by_output, with_both_classes
from fibe.scoring.compiled.sigmoid import fit_sigmoids, smoothed_targets
from fibe.scoring.engine import Engine, Fits, offsets
from fibe.scoring.model import Learner, Output
from fibe.scoring.probabilities import log_odds, own_probabilities, through_sigmoid
from fibe.scoring.sample import Folds
from fibe.scoring.sklearn_engine import SklearnEngine


class _Job(NamedTuple):
    rows: Ints
    targets: np.ndarray
    queries: Ints
    weights: Floats


class CrossFit:
    """Fits a learner in every fold, and reads its outputs as a metric needs them.

    Parameters
    ----------
    reading : {"value", "label", "probability", "ranking"} or None
        See `Metric`. None if only the raw `outputs` are wanted.
    is_auto : bool
        Balance a support vector machine's class weights, and recalibrate the probabilities of
        any model but a logistic one.
    """

    def __init__(
        self, folds: Folds, learner: Learner, reading: Reading | None, is_auto: bool, seed: int
    ) -> None:
        self.folds, self.learner, self.truth = folds, learner, folds.truth
        self.n_classes = folds.sample.task.n_classes
        # With more than two classes, scores are only comparable between rows as probabilities.
        self.reading = "probability" if reading == "ranking" and self.n_classes > 2 else reading
        asks_labels = reading == "label" and learner.engine is None
        self.output: Output = "label" if asks_labels else learner.output
        self.contests = self._contests()
        self.uses_training_margins = (
            self.reading == "probability" and self.output == "margin" and learner.is_linear
        )
        self.trusts_probabilities = not folds.is_resampled and (
            self.output == "logit" or (self.output == "probability" and not is_auto)
        )
        self._lay_out_queries()
        self.engine = self._make_engine(is_auto, seed)

    def predict(self, subsets: Sequence[Subset], base: Subset) -> np.ndarray:
        """Predictions for the folds' test rows, with a leading axis over the subsets."""
        outputs = self.outputs(subsets, base)
        if self.reading == "value":
            return outputs[:, 0] * self.folds.sample.spread + self.folds.sample.centre
        if self.reading == "label":
            return self._labels(outputs)
        return outputs if self.reading == "ranking" else self._probabilities(outputs)

    def outputs(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        """The engine's outputs, with a line per contest if there are several."""
        outputs = self.engine.predict(subsets, base)
        if not self.contests:
            return outputs
        gathered = np.take(outputs[:, 0], self._positions, axis=-1)
        if self._is_walkover.any():
            gathered[:, self._is_walkover] = self._walkovers[self._is_walkover]
        return gathered

    def _contests(self) -> list[tuple[int, int | None]]:
        """A machine's two-class problems for more classes: (class, its rival or None for all)."""
        if self.output != "margin" or self.n_classes == 2:
            return []
        if self.reading == "label":  # libsvm's own labels come from votes between pairs
            return [(later, earlier) for earlier, later in combinations(range(self.n_classes), 2)]
        return [(code, None) for code in range(self.n_classes)]

    def _lay_out_queries(self) -> None:
        """Ask for each fold's test rows and then, if its sigmoid needs them, its training rows."""
        folds = self.folds
        extras = [train if self.uses_training_margins else train[:0] for train in folds.trains]
        self._queries = [np.concatenate(pair) for pair in zip(folds.tests, extras, strict=True)]
        starts, sizes = offsets(self._queries), np.diff(self.truth.starts)
        self._tested = np.concatenate(
            [np.arange(n) + at for at, n in zip(starts, sizes, strict=False)]
        )
        if self.uses_training_margins:
            self._spans, self._span_sizes = (
                np.column_stack([starts[:-1] + sizes, starts[1:]]),
                sizes,
            )
        else:
            self._spans, self._span_sizes = np.array([[0, starts[-1]]]), starts[-1:]
        if self.reading == "probability":
            is_member = by_output(
                self.truth.indicators(folds.sample.y[np.concatenate(self._queries)])
            )
            self._targets = np.zeros(is_member.shape, dtype=np.float32)
            for first, last in self._spans:
                self._targets[:, first:last] = smoothed_targets(is_member[:, first:last])

    def _make_engine(self, is_auto: bool, seed: int) -> Engine:
        sample, targets = self.folds.sample, self.folds.sample.targets
        pairs = zip(self.folds.balanced, self._queries, strict=True)
        jobs = [_Job(rows, targets[rows], queries, np.ones(len(rows))) for rows, queries in pairs]
        if self.contests:
            jobs = self._contest_jobs(jobs)
        balances = is_auto and self.output == "margin"
        fits = _pack(sample.columns, jobs, 2 if self.contests else self.n_classes, balances, seed)
        if self.learner.engine:
            return self.learner.engine(fits)
        return SklearnEngine(fits, self.learner.fresh(sample.task, seed, is_auto), self.output)

    def _contest_jobs(self, by_fold: list[_Job]) -> list[_Job]:
        """A job per fold and contest. A contest with one side absent is a walkover."""
        starts = offsets(self._queries)
        self._positions = np.zeros((len(self.contests), starts[-1]), dtype=np.int64)
        self._walkovers = np.zeros(self._positions.shape)
        jobs, filled = [], 0
        for (rows, codes, queries, _), (first, last) in zip(by_fold, pairwise(starts), strict=True):
            for line, (code, rival) in enumerate(self.contests):
                entered = codes >= 0 if rival is None else np.isin(codes, (code, rival))
                wins = codes[entered] == code
                if wins.any() and not wins.all():
                    # Rows of other classes stay at no weight if a kernel's width depends on them.
                    kept = entered | (not self.learner.is_linear)
                    jobs.append(
                        _Job(rows[kept], codes[kept] == code, queries, entered[kept].astype(float))
                    )
                    self._positions[line, first:last] = filled + np.arange(len(queries))
                    filled += len(queries)
                else:
                    self._walkovers[line, first:last] = 1.0 if wins.any() else -1.0
        self._is_walkover: Flags = self._walkovers != 0
        return jobs

    def _labels(self, outputs: Floats) -> Ints:
        if self.contests:
            votes = np.zeros((len(outputs), self.n_classes, outputs.shape[-1]), dtype=np.int16)
            for line, (code, rival) in enumerate(self.contests):
                votes[:, code] += outputs[:, line] > 0
                votes[:, rival] += outputs[:, line] <= 0
            return votes.argmax(axis=1)
        if self.output in ("probability", "label"):
            return with_both_classes(outputs).argmax(axis=1)
        return (
            outputs.argmax(axis=1) if self.n_classes > 2 else (outputs[:, 0] > 0).astype(np.int64)
        )

    def _probabilities(self, outputs: Floats) -> Floats:
        """A model's own probabilities if it has sound ones, and otherwise a sigmoid's.

        A linear machine's sigmoid is fitted to its training rows. A flexible model's training
        scores are too good to be true, so its sigmoid is fitted to the held-out scores.
        """
        if self.trusts_probabilities:
            return own_probabilities(outputs, self.output)
        scores = log_odds(outputs, self.output)
        sigmoids = fit_sigmoids(scores, self._targets, self._spans)
        slopes, shifts = np.repeat(sigmoids, self._span_sizes, axis=-1)
        return through_sigmoid(np.take(scores, self._tested, axis=-1), slopes, shifts)


def _pack(columns: Floats, jobs: list[_Job], n_classes: int, balances: bool, seed: int) -> Fits:
    rows, targets, queries, weights = zip(*jobs, strict=True)
    if balances:
        weights = tuple(map(_balanced_weights, targets, weights))
    return Fits(
        columns=columns,
        rows=np.concatenate(rows, dtype=np.int64),
        targets=np.concatenate(targets, dtype=np.float64),
        weights=np.concatenate(weights),
        starts=offsets(rows),
        queries=np.concatenate(queries, dtype=np.int64),
        query_starts=offsets(queries),
        n_classes=n_classes,
        seed=seed,
    )


def _balanced_weights(sides: np.ndarray, weights: Floats) -> Floats:
    share = np.average(sides, weights=weights)
    return weights * np.where(sides, 0.5 / share, 0.5 / (1 - share))
