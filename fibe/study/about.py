"""A study's settings and facts as JSON values, for its summary, report and saved form."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np

from fibe import __version__
from fibe.models.catalogue import is_linear_machine
from fibe.models.huber import HuberRidge
from fibe.study.characteristics import describe_cohort
from fibe.study.plan import Plan
from fibe.study.run import Run

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "imbalanced-learn")


def describe_settings(plan: Plan) -> dict[str, Any]:
    """The options in force, with every default filled in. Objects are given by their repr."""
    cohort, procedure, rules = plan.cohort, plan.procedure, plan.procedure.rules
    is_listed = isinstance(plan.validation_cv, list)
    return {
        "data_cleaning": cohort.is_cleaned,
        "fixed_features": cohort.layout.fixed,
        "task_type": cohort.task.kind,
        "probability": plan.probability,
        "balance": _plain(procedure.sampler),
        "model_name": procedure.model.name,
        "metric": procedure.metric.name,
        "voting_strictness": procedure.vote,
        "nFold": plan.n_folds,
        "maxIter": rules.max_rounds,
        "tolerance": rules.tolerance,
        "maxFeatures": rules.patience,
        "groups": cohort.group_name,
        "feature_groups": {str(name): members for name, members in cohort.layout.groups.items()},
        "max_selected": rules.max_selected,
        "prefilter": _plain(procedure.prefilter),
        "search_loss": procedure.search_loss,
        "min_gain": rules.min_gain,
        "scale": procedure.scale,
        "pos_label": _plain(cohort.task.event),
        "cv": _plain(procedure.cv),
        "validation_cv": f"{len(plan.splits)} given splits"
        if is_listed
        else _plain(plan.validation_cv),
        "interval_method": plan.interval_method,
        "n_permutations": plan.n_permutations,
        "subgroups": list(cohort.patients.subgroups),
        "random_state": procedure.seed,
    }


def describe_study(plan: Plan, whole: Run) -> dict[str, Any]:
    """Counts, the cohort table and versions. `whole` is the run on all rows."""
    cohort, patients, design = plan.cohort, plan.cohort.patients, whole.design
    return {
        "outcome": cohort.outcome_name,
        "n_supplied": cohort.n_supplied,
        "n_rows": len(patients.y),
        "n_groups": None if patients.groups is None else len(np.unique(patients.groups)),
        "class_counts": np.bincount(patients.y).tolist() if cohort.task.n_classes else [],
        "n_candidates": len(design.offered),
        "n_parameters": len(design.sample.columns),
        "loss": _loss_name(plan),
        "machine_cost": _machine_cost(whole),
        "huber_penalty": _huber_penalty(whole),
        "min_selected": whole.selection.procedure.rules.min_selected,
        "design_effect": design.clustering,
        "has_pilot": plan.procedure.has_pilot,
        "is_screened": plan.procedure.screens,
        "cohort": describe_cohort(plan, whole.recipe, whole.predictor.columns),
        "versions": {
            "fibe": __version__,
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
    }


def _machine_cost(whole: Run) -> float | None:
    """The C of linearSVC or linearSVR, if the model has one."""
    machines = filter(is_linear_machine, whole.selection.procedure.model.learners)
    return next((learner.estimator.C for learner in machines), None)


def _huber_penalty(whole: Run) -> float | None:
    """The ridge penalty of linearSVR's final fit, if that has Huber's loss."""
    estimators = (learner.estimator for learner in whole.selection.procedure.final_learners)
    return next((each.alpha for each in estimators if isinstance(each, HuberRidge)), None)


def _loss_name(plan: Plan) -> str:
    """What the search minimises."""
    metric = plan.procedure.objective.metric
    if metric.name == "R2":
        return "1 \N{MINUS SIGN} R2"
    return f"minus {metric.name}" if metric.higher_is_better else metric.name


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return " ".join(repr(value).split())
