"""The rows that a scorer works on, and their folds after any balancing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fibe.arrays import Floats, Ints, Split
from fibe.metrics import Truth, by_output
from fibe.scoring.engine import offsets
from fibe.scoring.model import seeded
from fibe.task import Task


@dataclass(frozen=True)
class Sample:
    """Numeric features and a coded outcome.

    Attributes
    ----------
    columns : ndarray of shape (n_columns, n_rows)
    y : ndarray of shape (n_rows,)
        Class codes, or the outcome in the user's units.
    centre, spread : float
        Models learn ``(y - centre) / spread``. Their predictions are turned back.
    """

    columns: Floats
    y: np.ndarray
    task: Task
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, X: Floats, y: np.ndarray, task: Task) -> "Sample":
        """From a table with a row per patient, as it is."""
        return cls(np.ascontiguousarray(X.T, dtype=np.float64), y, task)

    def restricted_to(self, rows: Ints) -> "Sample":
        return replace(self, columns=np.take(self.columns, rows, axis=1), y=self.y[rows])

    @property
    def targets(self) -> np.ndarray:
        """The outcome as models learn it."""
        return self.y if self.task.n_classes else (self.y - self.centre) / self.spread

    @property
    def outcome_lines(self) -> Floats:
        """The targets as one line of numbers, or a line of 0 and 1 for each of over two classes."""
        if not self.task.n_classes:
            return self.targets[None]
        return by_output(self.y == np.arange(self.task.n_classes)[:, None]).astype(float)


@dataclass(frozen=True)
class Folds:
    """A sample and its folds. Rows that a sampler made up come after the real ones.

    `trains` holds each fold's real training rows, and `balanced` those that models learn from.
    """

    sample: Sample
    trains: list[Ints]
    balanced: list[Ints]
    tests: list[Ints]
    is_resampled: bool

    @cached_property
    def truth(self) -> Truth:
        rows = np.concatenate(self.tests)
        return Truth(self.sample.y[rows], offsets(self.tests), self.sample.task.n_classes)


def make_folds(sample: Sample, splits: Sequence[Split], sampler: Any, seed: int) -> Folds:
    """Balance each fold's training rows. A fold with a single class to learn from is left out."""
    usable = [split for split in splits if can_learn(sample, split[0])]
    trains, tests = [train for train, _ in usable], [test for _, test in usable]
    if not sampler:
        return Folds(sample, trains, trains, tests, is_resampled=False)
    balanced, parts, n_rows = [], [sample], len(sample.y)
    for train in trains:
        picked = _resample(sample, train, sampler, seed)
        if isinstance(picked, Sample):
            parts.append(picked)
            balanced.append(n_rows + np.arange(len(picked.y)))
            n_rows += len(picked.y)
        else:
            balanced.append(picked)
    if len(parts) > 1:
        columns = np.ascontiguousarray(np.hstack([part.columns for part in parts]))
        sample = replace(sample, columns=columns, y=np.concatenate([part.y for part in parts]))
    return Folds(sample, trains, balanced, tests, is_resampled=True)


def folds_of_all_rows(sample: Sample, sampler: Any, seed: int) -> Folds:
    """One fold that learns from every row, and tests on them too."""
    rows = np.arange(len(sample.y))
    return make_folds(sample, [(rows, rows)], sampler, seed)


def can_learn(sample: Sample, rows: Ints) -> bool:
    """Whether the rows hold more than one class."""
    return not sample.task.n_classes or np.ptp(sample.y[rows]) > 0


def _resample(sample: Sample, rows: Ints, sampler: Any, seed: int) -> Ints | Sample:
    """The rows that the sampler picks or, if it makes some up, all that it returns."""
    from imblearn.over_sampling import RandomOverSampler

    if sampler is not True:
        try:
            return _ask_sampler(sample, rows, seeded(sampler, seed))
        except (ValueError, RuntimeError):
            pass  # a deep fold has too few rows of a class for it, say for SMOTE's neighbours
    picked, _ = RandomOverSampler(random_state=seed).fit_resample(rows[:, None], sample.y[rows])
    return picked.ravel()


def _ask_sampler(sample: Sample, rows: Ints, sampler: Any) -> Ints | Sample:
    X = sample.columns[:, rows].T
    resampled, labels = sampler.fit_resample(X, sample.task.decode(sample.y[rows]))
    codes = sample.task.encode(labels)
    if np.ptp(codes) == 0:
        raise ValueError("The sampler left a single class.")
    picked = getattr(sampler, "sample_indices_", None)
    if picked is not None and np.array_equal(X[picked], resampled):
        return rows[picked]
    return Sample.of(resampled, codes, sample.task)


def check_sampler(sample: Sample, sampler: Any, seed: int) -> None:
    """Raise if a user's sampler fails even on all the rows."""
    if sampler and sampler is not True:
        try:
            _ask_sampler(sample, np.arange(len(sample.y)), seeded(sampler, seed))
        except (ValueError, RuntimeError) as error:
            raise ValueError(
                f"balance={sampler!r} cannot resample this cohort: {error} "
                "Change its settings, or use balance=True."
            ) from None
