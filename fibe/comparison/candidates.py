"""The kinds of procedure that `compare` takes, each ready to be validated."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fibe.api import plan_study
from fibe.checks import listing, nearest
from fibe.comparison.rivals import run_estimator, run_lasso
from fibe.method.procedure import Options, Procedure, implied_kind
from fibe.models.catalogue import find_model, kind_of_model
from fibe.parallel import Workers
from fibe.scoring.model import is_selector
from fibe.selectors.fibe_selector import FIBESelector
from fibe.selectors.liblinear import uses_liblinear
from fibe.stats.stability import stability_of
from fibe.study.cohort import Cohort
from fibe.study.plan import OWN_NAMES, Plan
from fibe.study.run import Job, Runner, prepare
from fibe.study.validation import HeldOut, Validation, held_out, jobs_for

LASSO, ALL_FEATURES = "LASSO", "All features"

# The options of `fibe()` that leave the patients and their validation folds as they are.
_SETTINGS = (
    *("model_name", "metric", "voting_strictness", "nFold", "maxIter", "tolerance", "maxFeatures"),
    *("fixed_features", "feature_groups", "max_selected", "prefilter", "balance", "search_loss"),
    *("min_gain", "scale", "cv", "random_state"),
)


@dataclass(frozen=True)
class Candidate:
    """A plan's procedure or, if there is a `rival`, whatever that fits in each fold."""

    plan: Plan
    rival: Callable[[Cohort, Procedure, Job], HeldOut] | None = None
    needs_processes: bool = False

    @property
    def n_tasks(self) -> int:
        """How far it moves the progress bar."""
        searches = self.rival is None and self.plan.procedure.searches
        return len(self.plan.splits) * (self.plan.searches_per_run if searches else 1)

    def validate(self, bar: Workers) -> Validation:
        cohort, procedure, splits = self.plan.cohort, self.plan.procedure, self.plan.splits
        jobs = jobs_for("validation", cohort.patients.y, splits)
        threads = procedure.model.is_compiled and not self.needs_processes
        workers = bar.with_pool(self.plan.n_jobs, threads=threads)
        if self.rival:
            return Validation.of(
                splits, workers.map(self.rival, [(cohort, procedure, j) for j in jobs])
            )
        validation = Validation.of(
            splits, map(held_out, Runner(cohort, procedure, workers).run(jobs))
        )
        workers.advance(0 if procedure.searches else len(splits))
        return validation

    def stability(self, validation: Validation) -> float:
        """How far the folds agree; NaN if each kept all that its own cleaning left."""
        cohort, plain = self.plan.cohort, replace(self.plan.procedure, prefilter=None)
        jobs = jobs_for("validation", cohort.patients.y, self.plan.splits)
        pairs = zip(jobs, validation.features, strict=True)
        if all(len(kept) == len(prepare(cohort, plain, job)[1].offered) for job, kept in pairs):
            return math.nan
        n_candidates = len(cohort.layout.members(self.plan.recipe.blocks)) - len(
            cohort.layout.fixed
        )
        return stability_of(validation.features, n_candidates).estimate


def make_candidate(name: str, candidate: Any, plan: Plan, shared: Mapping[str, Any]) -> Candidate:
    """Check a candidate. `plan` is that of the `shared` arguments, and supplies the folds."""
    if isinstance(candidate, type):
        raise ValueError(f"The candidate '{name}' needs brackets: {candidate.__name__}().")
    if isinstance(candidate, FIBESelector):
        if (kind := kind_implied(candidate)) not in (None, plan.cohort.task.kind):
            raise ValueError(
                f"The candidate '{name}' is for {kind}, but the study is {plan.cohort.task.kind}. "
                "Change it, or set task_type."
            )
        candidate = _settings_of(candidate)
    if isinstance(candidate, Mapping):
        return Candidate(_plan_with(name, candidate, plan, shared))
    spelling = candidate.strip().lower() if isinstance(candidate, str) else None
    if spelling == LASSO.lower():
        return Candidate(plan, run_lasso)
    if spelling == ALL_FEATURES.lower():
        return Candidate(_without_search(plan, prefilter=None))
    if is_selector(candidate):
        return Candidate(_without_search(plan, prefilter=candidate))
    if not hasattr(candidate, "predict"):
        raise ValueError(
            f"The candidate '{name}' cannot be {candidate!r}."
            f"{nearest(spelling, (LASSO, ALL_FEATURES))} Each is a selector, a classifier or "
            "regressor, a pipeline, a baseline's name or a dict of fibe() settings, as in "
            "{'FIBE': {}, 'At most 3': {'max_selected': 3}}."
        )
    model = find_model(candidate, plan.cohort.task.kind, f"candidates['{name}']")
    return Candidate(plan, partial(run_estimator, model.learners[0]), uses_liblinear(candidate))


def kind_implied(candidate: Any) -> str | None:
    """Regression or classification, if the candidate says which."""
    if isinstance(candidate, FIBESelector):
        return implied_kind(Options(vars(candidate), {}))
    if isinstance(candidate, Mapping):
        model = candidate.get("model_name")
    else:
        model = candidate if hasattr(candidate, "predict") and not is_selector(candidate) else None
    return None if model is None else kind_of_model(model, "model_name")


def _settings_of(selector: FIBESelector) -> dict[str, Any]:
    """The options in which a selector departs from its defaults, under `fibe()`'s names."""
    defaults = FIBESelector().get_params(deep=False)
    return {
        OWN_NAMES.get(name, name): value
        for name, value in selector.get_params(deep=False).items()
        if repr(value) != repr(defaults[name]) and OWN_NAMES.get(name, name) in _SETTINGS
    }


def _plan_with(
    name: str, settings: Mapping[str, Any], plan: Plan, shared: Mapping[str, Any]
) -> Plan:
    for option in settings:
        if option not in _SETTINGS:
            raise ValueError(
                f"The candidate '{name}' sets '{option}'.{nearest(option, _SETTINGS)} A candidate "
                f"may set {listing(_SETTINGS, limit=20)}; give other options to compare() itself."
            )
    if not settings:
        return plan
    positions = plan.cohort.patients.positions
    same_study = {
        "validation_cv": [(positions[train], positions[test]) for train, test in plan.splits],
        "task_type": plan.cohort.task.kind,
    }
    return plan_study({**shared, **settings, **same_study})


def _without_search(plan: Plan, prefilter: Any) -> Plan:
    return replace(plan, procedure=replace(plan.procedure, searches=False, prefilter=prefilter))
