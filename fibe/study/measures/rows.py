"""Rows that a model never saw, each once, with its predictions for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fibe.arrays import Flags, Ints
from fibe.method.final_model import Predictions
from fibe.metrics import Truth, by_output
from fibe.stats.bootstrap import Bootstrap
from fibe.study.findings import Findings
from fibe.task import Task


@dataclass(frozen=True)
class HeldOutRows:
    """`y` holds values or class codes, and `groups` what the bootstrap keeps together."""

    task: Task
    y: np.ndarray
    predictions: Predictions
    groups: Ints | None
    seed: int

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(len(self.y), self.groups, self.seed)

    @property
    def truth(self) -> Truth:
        return Truth.of_one_fold(self.y, self.task.n_classes)

    @property
    def events(self) -> Flags:
        """Shaped like the probabilities: a line for the event, or one for each of more classes."""
        return by_output(self.truth.indicators(self.y))

    @property
    def flagged(self) -> Flags:
        """As `events`, for the predicted classes."""
        return by_output(self.truth.indicators(self.predictions.predicted))

    def subgroup(self, members: Ints) -> "HeldOutRows":
        """Some of the rows. Those of a single group, such as one site, are resampled singly."""
        groups = None if self.groups is None else self.groups[members]
        if groups is not None and np.ptp(groups) == 0:
            groups = None
        predictions = self.predictions.take(members)
        return HeldOutRows(self.task, self.y[members], predictions, groups, self.seed)


def tested_rows(findings: Findings) -> Ints:
    """The positions, among the analysed rows, of those in `validation_rows`."""
    return np.unique(findings.validation.rows)


def validation_rows(findings: Findings) -> HeldOutRows:
    """The validation loop's rows. With repeated folds, each has its first prediction."""
    patients, validation, rows = findings.patients, findings.validation, tested_rows(findings)
    return HeldOutRows(
        findings.task,
        patients.y[rows],
        validation.predictions.take(validation.first_visits),
        None if patients.groups is None else patients.groups[rows],
        findings.settings["random_state"],
    )


def second_rows(findings: Findings) -> HeldOutRows | None:
    """The second cohort's rows that have an outcome; None if there are none."""
    second = findings.second
    if second is None or not len(second.scored):
        return None
    predictions = second.predictions.take(second.scored)
    return HeldOutRows(
        findings.task, second.y, predictions, None, findings.settings["random_state"]
    )
