"""The kinds of procedure that `compare` takes, each ready to be validated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fibe.api import plan_study
from fibe.checks import listing, nearest, one_of
from fibe.comparison.rivals import run_estimator, run_lasso
from fibe.method.procedure import Procedure
from fibe.models.catalogue import find_model, kind_of_model
from fibe.parallel import Workers
from fibe.scoring.model import is_selector
from fibe.selectors.fibe_selector import FIBESelector
from fibe.study.cohort import Cohort
from fibe.study.plan import OWN_NAMES, Plan
from fibe.study.run import Job, Runner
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

    @property
    def n_tasks(self) -> int:
        """How far it moves the progress bar."""
        searches = self.rival is None and self.plan.procedure.searches
        return len(self.plan.splits) * (self.plan.searches_per_run if searches else 1)

    def validate(self, bar: Workers) -> Validation:
        cohort, procedure, splits = self.plan.cohort, self.plan.procedure, self.plan.splits
        jobs = jobs_for("validation", cohort.patients.y, splits)
        workers = bar.with_pool(self.plan.n_jobs, threads=procedure.model.is_compiled)
        if self.rival:
            return Validation.of(
                splits, workers.map(self.rival, [(cohort, procedure, j) for j in jobs])
            )
        validation = Validation.of(
            splits, map(held_out, Runner(cohort, procedure, workers).run(jobs))
        )
        workers.advance(0 if procedure.searches else len(splits))
        return validation


def make_candidate(name: str, candidate: Any, plan: Plan, shared: Mapping[str, Any]) -> Candidate:
    """Check a candidate. `plan` is that of the `shared` arguments, and supplies the folds."""
    if isinstance(candidate, FIBESelector):
        candidate = _settings_of(candidate)
    if isinstance(candidate, Mapping):
        return Candidate(_plan_with(name, candidate, plan, shared))
    if isinstance(candidate, str):
        if one_of(candidate, (LASSO, ALL_FEATURES), f"candidates['{name}']") == LASSO:
            return Candidate(plan, run_lasso)
        return Candidate(_without_search(plan, prefilter=None))
    if is_selector(candidate):
        return Candidate(_without_search(plan, prefilter=candidate))
    if not hasattr(candidate, "predict"):
        raise ValueError(
            f"The candidate '{name}' is a {type(candidate).__name__}. Pass a dict of fibe() "
            "settings, a selector, a classifier or regressor, or a pipeline."
        )
    model = find_model(candidate, plan.cohort.task.kind, f"candidates['{name}']")
    return Candidate(plan, partial(run_estimator, model.learners[0]))


def kind_implied(candidate: Any) -> str | None:
    """Regression or classification, if the candidate's model says which."""
    if isinstance(candidate, FIBESelector):
        candidate = _settings_of(candidate)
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
