"""Everything about a study that can be settled and checked before any search."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from fibe.arrays import Split
from fibe.checks import flag, job_count, listing, one_of, verbosity, whole_number
from fibe.cohort.recipe import Recipe, learn_recipe
from fibe.folds import check_enough_rows, checked_splits, count_units, is_splitter, make_splits
from fibe.method.procedure import (
    Options,
    Procedure,
    check_on_all_rows,
    implied_kind,
    make_procedure,
)
from fibe.metrics import METRICS, metrics_for
from fibe.scoring.sample import Sample
from fibe.stats.permutation import permutation_scheme
from fibe.study.cohort import Cohort, assemble_cohort
from fibe.study.second_cohort import SecondCohort, assemble_second_cohort
from fibe.task import CLASSIFICATION

CORRECTED_T, CONSERVATIVE_Z, BATES = "corrected-t", "conservative-z", "bates"
HALVINGS, BATES_REPEATS = 10, 5

# What `fibe()` calls the options that `FIBESelector` names otherwise.
OWN_NAMES = {
    "estimator": "model_name",
    "task": "task_type",
    "scoring": "metric",
    "voting": "voting_strictness",
    "max_iter": "maxIter",
    "patience": "maxFeatures",
}


@dataclass(frozen=True)
class Plan:
    """A checked study.

    Attributes
    ----------
    recipe : Recipe
        The cleaning of all rows.
    splits : list
        The validation folds, as positions among the analysed rows.
    validation_cv : int, splitter or list
        What they came from.
    n_folds : int
        `nFold`.
    searches_per_run : int
    output_dir : Path or None
        Where intermediate files go, if they are wanted.
    """

    cohort: Cohort
    recipe: Recipe
    procedure: Procedure
    splits: list[Split]
    validation_cv: Any
    n_folds: int
    searches_per_run: int
    second: SecondCohort | None
    interval_method: str
    n_permutations: int
    probability: bool
    output_dir: Path | None
    n_jobs: int | None
    verbose: int

    def splits_for(self, y: np.ndarray) -> list[Split]:
        """The validation folds that another outcome would get."""
        groups = self.cohort.patients.groups
        return make_splits(self.validation_cv, self.cohort.task, y, groups, self.procedure.seed)

    def with_fixed_alone(self) -> "Plan":
        """The same study with no candidate features."""
        cohort = replace(self.cohort, frame=self.cohort.frame[self.cohort.fixed_columns])
        return replace(self, cohort=cohort, procedure=replace(self.procedure, searches=False))

    @property
    def n_searches(self) -> int:
        """How many outer-fold searches the study makes."""
        k = self.n_folds
        for_interval = {CONSERVATIVE_Z: 2 * HALVINGS * k, BATES: BATES_REPEATS * k * (k + 1) // 2}
        n_runs = 1 + len(self.splits) * (1 + self.n_permutations)
        return (n_runs + for_interval.get(self.interval_method, 0)) * self.searches_per_run


def make_plan(arguments: Mapping[str, Any]) -> Plan:
    """Check the arguments of `fibe()`, all of which must be given."""
    n_folds = whole_number(arguments["nFold"], "nFold", minimum=2)
    cv = n_folds if arguments["cv"] is None else arguments["cv"]
    options = Options({**arguments, "cv": cv}, OWN_NAMES)
    probability = flag(arguments["probability"], "probability")
    cohort = assemble_cohort(
        arguments, implied_kind(options) or (CLASSIFICATION if probability else None)
    )
    if probability and not cohort.task.n_classes:
        raise ValueError(
            "probability=True is for classes, but this task is regression. Leave it off."
        )
    patients = cohort.patients
    procedure = make_procedure(options, cohort.task, patients.y)
    validation_cv = _validation_cv(arguments["validation_cv"], procedure.cv, cohort)
    splits = _validation_splits(cohort, procedure, validation_cv, arguments)
    recipe = _checked_recipe(cohort)
    cleaned = recipe.apply(cohort.frame, warn=True)  # the runs then keep quiet about stray values
    sample = Sample.of(cleaned, patients.y, cohort.task)
    return Plan(
        cohort=cohort,
        recipe=recipe,
        procedure=procedure,
        splits=splits,
        validation_cv=validation_cv,
        n_folds=n_folds,
        searches_per_run=check_on_all_rows(procedure, sample, patients.groups),
        second=assemble_second_cohort(arguments, cohort, recipe, procedure),
        interval_method=_interval_method(arguments["interval_method"], cohort, procedure, n_folds),
        n_permutations=_n_permutations(arguments["n_permutations"], cohort),
        probability=probability,
        n_jobs=procedure.model.affordable_jobs(job_count(arguments["n_jobs"]), len(patients.y)),
        verbose=verbosity(arguments["verbose"]),
        output_dir=_output_dir(arguments["save_intermediate"], arguments["output_dir"]),
    )


def _checked_recipe(cohort: Cohort) -> Recipe:
    """The cleaning of all rows, which raises for whatever the runs could not clean."""
    reasons = dict(cohort.left_out)
    if cohort.frame.shape[1]:
        recipe = learn_recipe(cohort.frame, clean=cohort.is_cleaned, keep=cohort.fixed_columns)
        if recipe.blocks:
            return recipe
        reasons |= recipe.dropped
    explained = listing(f"{name}: {reason}" for name, reason in reasons.items())
    raise ValueError(f"No column is left to select from ({explained}). Check feature_df.")


def _validation_cv(validation_cv: Any, cv: Any, cohort: Cohort) -> Any:
    """A number, a splitter, or splits moved from the input's positions to the analysed rows'."""
    if validation_cv is None:
        return cv
    if isinstance(validation_cv, PredefinedSplit):
        validation_cv = validation_cv.split()
    if is_splitter(validation_cv):
        return validation_cv
    if isinstance(validation_cv, str) or not np.iterable(validation_cv):
        return whole_number(validation_cv, "validation_cv", minimum=2)
    place = np.full(cohort.n_supplied, -1)
    place[cohort.patients.positions] = np.arange(len(cohort.patients.positions))
    splits = checked_splits(validation_cv, cohort.n_supplied, None, "validation_cv")
    return [tuple(place[part][place[part] >= 0] for part in split) for split in splits]


def _validation_splits(
    cohort: Cohort, procedure: Procedure, validation_cv: Any, arguments: Mapping[str, Any]
) -> list[Split]:
    task, y, groups = cohort.task, cohort.patients.y, cohort.patients.groups
    argument = next(n for n in ("validation_cv", "cv", "nFold") if arguments[n] is not None)
    if isinstance(validation_cv, int):
        check_enough_rows(task, y, groups, validation_cv, argument)
    elif isinstance(procedure.cv, int) and task.n_classes:
        check_enough_rows(task, y, None, procedure.cv, "nFold")
    splits = make_splits(validation_cv, task, y, groups, procedure.seed, argument)
    for number, (train, _) in enumerate(splits, start=1):
        if task.n_classes and np.ptp(y[train]) == 0:
            raise ValueError(
                f"Without validation fold {number} only the class '{task.classes[y[train[0]]]}' is "
                "left to learn from. Every class needs rows in at least two groups or folds."
            )
        if count_units(train, groups) < 2:
            raise ValueError(
                f"Without validation fold {number} a single row or group is left, and the search "
                "needs two. Add more, or use more folds. To hold out each of two sites, pass "
                "validation_cv=PredefinedSplit(site_numbers), and keep `groups` for patients."
            )
    _check_metric_is_defined(procedure, y, splits)
    return splits


def _check_metric_is_defined(procedure: Procedure, y: np.ndarray, splits: list[Split]) -> None:
    """Raise if the metric needs two outcomes in a fold, and no validation fold has them."""
    metric = procedure.metric.twin
    if metric and not metric.is_row_mean and not any(np.ptp(y[test]) for _, test in splits):
        usable = [other.name for other in metrics_for(metric.kind) if other.is_row_mean]
        raise ValueError(
            f"{metric.name} is undefined in every validation fold, because each holds a single "
            f"class or value. Use larger folds, or one of {listing(usable)}."
        )


def _interval_method(method: Any, cohort: Cohort, procedure: Procedure, n_folds: int) -> str:
    method = one_of(method, (CORRECTED_T, CONSERVATIVE_Z, BATES), "interval_method")
    if method == CORRECTED_T:
        return method
    if method == BATES and (not procedure.metric.is_row_mean or n_folds < 3):
        usable = [metric.name for metric in METRICS.values() if metric.is_row_mean]
        raise ValueError(
            f"interval_method='bates' needs nFold of at least 3, and a metric that is a mean over "
            f"rows: {listing(usable)}. For other metrics use 'conservative-z'."
        )
    y, groups = cohort.patients.y, cohort.patients.groups
    units, strata = np.arange(len(y)) if groups is None else groups, cohort.task.strata(y)
    fewest = min(len(np.unique(units[strata == stratum])) for stratum in np.unique(strata))
    if fewest < 2 * max(n_folds, 3):
        raise ValueError(
            f"interval_method='{method}' splits the patients further, so it needs at least "
            f"{2 * max(n_folds, 3)} of them{' in every class' if cohort.task.n_classes else ''}, "
            f"and there are {fewest}. Use the default, or lower nFold."
        )
    return method


def _n_permutations(n_permutations: Any, cohort: Cohort) -> int:
    count = whole_number(n_permutations, "n_permutations", minimum=0)
    if count:
        permutation_scheme(cohort.patients.y, cohort.patients.groups)
    return count


def _output_dir(save_intermediate: Any, output_dir: Any) -> Path | None:
    if not flag(save_intermediate, "save_intermediate"):
        return None
    if not isinstance(output_dir, str | os.PathLike):
        raise ValueError("save_intermediate=True needs a folder to write to. Pass output_dir too.")
    folder = Path(output_dir).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ValueError(
            f"output_dir='{folder}' cannot be written to ({error.strerror}). Choose another folder."
        ) from None
    return folder
