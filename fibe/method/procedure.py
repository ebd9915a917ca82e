"""The checked settings of the method, shared by `fibe()` and `FIBESelector`."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fibe.arrays import Ints
from fibe.checks import flag, one_of, real_number, seed_from, whole_number
from fibe.folds import check_cv, make_splits
from fibe.metrics import (
    METRICS,
    RECALIBRATED_RMSE,
    Metric,
    ScorerMetric,
    check_metric_suits,
    find_metric,
)
from fibe.models.catalogue import (
    find_model,
    is_linear_machine,
    kind_of_model,
    with_cost,
    with_huber_loss,
)
from fibe.scoring.custom import check_scorer
from fibe.scoring.model import Learner, Model, is_selector
from fibe.scoring.sample import Sample, check_sampler
from fibe.scoring.scorer import Objective
from fibe.search import Price, Rules
from fibe.task import CLASSIFICATION, REGRESSION, Task
from fibe.voting import TWO_STAGE_VOTES, VOTES

# With this C, in place of 1, a linear machine tells features apart with less noise.
USUAL_COST = 0.05


@dataclass(frozen=True)
class Procedure:
    """Everything that decides what a run selects and fits.

    Without `searches`, a run keeps every candidate that the prefilter lets through.
    """

    task: Task
    model: Model
    metric: Metric | ScorerMetric
    search_loss: str
    vote: str
    cv: Any
    rules: Rules
    sampler: Any
    prefilter: Any
    scale: bool
    seed: int
    searches: bool = True

    @property
    def is_auto(self) -> bool:
        return self.search_loss == "auto"

    @property
    def objective(self) -> Objective:
        """What the search fits and minimises."""
        metric = self.metric
        if self.is_auto and self.task.n_classes:
            metric = METRICS["LogLoss"]
        elif self.is_auto and metric.twin and metric.twin.name != "MAPE":
            metric = RECALIBRATED_RMSE
        return Objective(self.model, metric, self.is_auto, self.sampler)

    def price(self, n_rows: float, n_candidates: int) -> Price | None:
        """What features cost on this many independent rows, unless `min_gain` decides."""
        if self.rules.min_gain is not None or not n_candidates:
            return None
        return Price(n_rows, n_candidates, is_log_loss=self.task.n_classes > 0)

    @property
    def has_pilot(self) -> bool:
        """Whether each run first tries how long a list, or how large a C, its rows need."""
        is_machine = all(map(is_linear_machine, self.model.learners))
        return (self.screens and self.searches) or (self.shrinks and is_machine)

    @property
    def screens(self) -> bool:
        """Whether the candidates are narrowed before each search."""
        is_linear = all(learner.is_linear for learner in self.model.learners)
        return is_linear and self.rules.min_gain is None

    @property
    def shrinks(self) -> bool:
        """Whether a linear machine's C departs from 1. That needs columns on one scale."""
        return self.is_auto and self.scale

    @property
    def final_learners(self) -> tuple[Learner, ...]:
        """What is fitted to the voted features."""
        learners = self.model.learners
        return tuple(map(with_huber_loss, learners)) if self.shrinks else learners

    @property
    def n_stages(self) -> int:
        return 2 if self.vote in TWO_STAGE_VOTES else 1


class Options:
    """A caller's arguments, looked up by `FIBESelector`'s names and reported by the caller's."""

    def __init__(self, values: Mapping[str, Any], own_names: Mapping[str, str]) -> None:
        self._values, self._own_names = values, own_names

    def name(self, option: str) -> str:
        return self._own_names.get(option, option)

    def __getitem__(self, option: str) -> Any:
        return self._values[self.name(option)]

    def named(self, option: str) -> tuple[Any, str]:
        """The value and the name, as the checks take them."""
        return self[option], self.name(option)


def implied_kind(options: Options) -> str | None:
    """Regression or classification, if the task, model, metric or balancing says which."""
    if options["task"] is not None:
        kind = one_of(options["task"], ("auto", REGRESSION, CLASSIFICATION), options.name("task"))
        if kind != "auto":
            return kind
    hints = (
        options["estimator"] is not None and kind_of_model(*options.named("estimator")),
        options["scoring"] is not None and find_metric(*options.named("scoring")).kind,
        _sampler(options["balance"]) and CLASSIFICATION,
    )
    return next((hint for hint in hints if hint), None)


def make_procedure(options: Options, task: Task, y: np.ndarray) -> Procedure:
    """Check every option against the task."""
    model, metric = options["estimator"], options["scoring"]
    metric = find_metric(task.default_metric if metric is None else metric, options.name("scoring"))
    check_metric_suits(metric, task.kind, y)
    sampler = _sampler(options["balance"])
    if sampler and task.kind == REGRESSION:
        raise ValueError("balance evens out classes, but this task is regression. Leave it off.")
    search_loss = one_of(options["search_loss"], ("auto", "metric"), "search_loss")
    procedure = Procedure(
        task=task,
        model=find_model(
            task.default_model if model is None else model, task.kind, options.name("estimator")
        ),
        metric=metric,
        search_loss=search_loss,
        vote=one_of(options["voting"], VOTES, options.name("voting")),
        cv=check_cv(*options.named("cv")),
        rules=_rules(options, search_loss),
        sampler=sampler,
        prefilter=_prefilter(options["prefilter"]),
        scale=flag(options["scale"], "scale"),
        seed=seed_from(options["random_state"]),
    )
    if procedure.shrinks:
        return replace(procedure, model=with_cost(procedure.model, USUAL_COST))
    return procedure


def check_on_all_rows(procedure: Procedure, sample: Sample, groups: Ints | None) -> int:
    """Try the user's splitter, sampler and scorer once; returns the searches in one run."""
    task, y = procedure.task, sample.y
    splits = make_splits(procedure.cv, task, y, groups, procedure.seed)
    if not splits:
        raise ValueError("All rows are in one group, so they cannot be split. Check `groups`.")
    check_sampler(sample, procedure.sampler, procedure.seed)
    if isinstance(procedure.metric, ScorerMetric):
        check_scorer(procedure.metric, sample)
    return len(splits) * procedure.n_stages


def _rules(options: Options, search_loss: str) -> Rules:
    min_gain, cap, tolerance = options["min_gain"], options["max_selected"], options["tolerance"]
    if min_gain is None and search_loss == "metric":
        min_gain = 0.0
    return Rules(
        max_rounds=whole_number(*options.named("max_iter")),
        tolerance=real_number(
            sys.float_info.max if tolerance == math.inf else tolerance, "tolerance"
        ),
        patience=whole_number(*options.named("patience")),
        min_gain=None if min_gain is None else real_number(min_gain, "min_gain", high=1),
        max_selected=None if cap is None else whole_number(cap, "max_selected"),
    )


def _sampler(balance: Any) -> Any:
    if hasattr(balance, "fit_resample") and not isinstance(balance, type):
        return balance
    if balance is None or isinstance(balance, int | np.bool_):
        return bool(balance)
    raise ValueError(
        "balance must be True, False or an imbalanced-learn sampler such as SMOTE(), "
        f"not {balance!r}."
    )


def _prefilter(prefilter: Any) -> Any:
    if prefilter is not None and not is_selector(prefilter):
        raise ValueError(
            "prefilter must be a selector such as CorrelationSelector(), or a pipeline that ends "
            f"in one, not {prefilter!r}."
        )
    return prefilter
