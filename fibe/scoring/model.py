"""How a model is described to the scorer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fibe.scoring.compiled.kernel_budget import KERNEL_BUDGET, check_kernel_memory, kernel_bytes
from fibe.scoring.engine import Engine, Fits
from fibe.task import Task

Output = Literal["value", "margin", "logit", "probability", "score", "label"]

# All the searches that run at once share this many kernel budgets.
_SEARCHES_AT_THE_LIMIT = 4


@dataclass(frozen=True)
class Learner:
    """One estimator, and the compiled engine that equals it, if there is one.

    Attributes
    ----------
    output : str
        What it gives: a regression's "value", a support vector machine's "margin", a logistic
        model's "logit", a "probability", some other decision "score", or only a "label".
    is_linear : bool
        Its output is a weighted sum of the columns.
    holds_rows : bool
        Once fitted it contains training rows, as a kernel machine does.
    """

    name: str
    estimator: Any
    output: Output
    engine: Callable[[Fits], Engine] | None = None
    is_linear: bool = False
    holds_rows: bool = False

    def fresh(self, task: Task, seed: int, weighted: bool) -> Any:
        """An unfitted copy, seeded, for outcomes coded by `task`.

        With `weighted`, a support vector machine balances its classes unless told otherwise.
        """
        estimator = seeded(self.estimator, seed)
        last = final_step(estimator)
        class_weight = getattr(last, "class_weight", False)
        if isinstance(class_weight, dict):
            codes = task.encode(np.array(list(class_weight), dtype=object), "class_weight")
            last.class_weight = dict(zip(codes.tolist(), class_weight.values(), strict=True))
        elif class_weight is None and weighted and self.output == "margin":
            last.class_weight = "balanced"
        return estimator


@dataclass(frozen=True)
class Model:
    """One learner, or the several of a consensus."""

    name: str
    learners: tuple[Learner, ...]

    @property
    def is_compiled(self) -> bool:
        return all(learner.engine for learner in self.learners)

    @property
    def needs_positive_outcome(self) -> bool:
        """As a Poisson or gamma regression does, so that its outcome must not be centred."""
        last = final_step(self.learners[0].estimator)
        loss = getattr(last, "loss", getattr(last, "criterion", None))
        return loss in ("poisson", "gamma") or get_tags(last).target_tags.positive_only

    def affordable_jobs(self, n_jobs: int | None, n_rows: int) -> int | None:
        """`n_jobs`, lowered if kernel matrices need that. Raises if even one cannot fit."""
        if not any(learner.engine and learner.holds_rows for learner in self.learners):
            return n_jobs
        check_kernel_memory(n_rows)
        most = _SEARCHES_AT_THE_LIMIT * KERNEL_BUDGET // kernel_bytes(n_rows)
        return most if effective_n_jobs(n_jobs) > most else n_jobs


def seeded(estimator: Any, seed: int) -> Any:
    """A clone in which every `random_state` left at None is `seed`."""
    copy = clone(estimator)
    unset = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed))


def final_step(estimator: Any) -> Any:
    """The last step of a pipeline, or the estimator itself."""
    return final_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def is_selector(estimator: Any) -> bool:
    """Whether it is a feature selector, or a pipeline that ends in one."""
    return hasattr(final_step(estimator), "get_support") and not isinstance(estimator, type)
