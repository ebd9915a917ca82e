"""A run: clean, scale, search, vote and fit, learning from its training rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fibe.arrays import Ints
from fibe.cohort.recipe import Recipe, learn_recipe
from fibe.method.design import Design, make_design
from fibe.method.final_model import Predictions
from fibe.method.fitting import fit_final_model
from fibe.method.outer_loop import Ledger, Selection, select
from fibe.method.procedure import Procedure
from fibe.parallel import Workers
from fibe.study.cohort import Cohort
from fibe.study.predictor import Predictor

# Runs are prepared together, so that their searches share one list of tasks, but only so many.
_WAVE_RUNS = 64
_WAVE_VALUES = 2**25


class Job(NamedTuple):
    """A run to make. `name` is unique in a study; `y` is every row's outcome, maybe shuffled.

    `recipe` is the cleaning of exactly the training rows, if it has been learned already.
    """

    name: str
    y: np.ndarray
    train: Ints
    test: Ints
    recipe: Recipe | None = None


@dataclass(frozen=True)
class Run:
    """A finished run, and its predictions for its job's test rows (None if there are none)."""

    recipe: Recipe
    design: Design
    selection: Selection
    predictor: Predictor
    predictions: Predictions | None
    uninformed: Predictions | None


@dataclass(frozen=True)
class Runner:
    """Makes the runs of one procedure on one cohort."""

    cohort: Cohort
    procedure: Procedure
    workers: Workers
    ledger: Ledger | None = None

    def run(self, jobs: Sequence[Job]) -> Iterator[Run]:
        """The runs in order. Each holds a copy of the table, so keep only what you need."""
        size = int(np.clip(_WAVE_VALUES // max(self.cohort.frame.size, 1), 1, _WAVE_RUNS))
        for first in range(0, len(jobs), size):
            yield from self._run_wave(jobs[first : first + size])

    def _run_wave(self, jobs: Sequence[Job]) -> list[Run]:
        cohort, procedure, workers = self.cohort, self.procedure, self.workers
        prepared = workers.map(prepare, [(cohort, procedure, job) for job in jobs], counted=False)
        designs = {job.name: design for job, (_, design) in zip(jobs, prepared, strict=True)}
        selections = select(designs, procedure, workers, self.ledger)
        parts = [(*pair, selections[job.name]) for job, pair in zip(jobs, prepared, strict=True)]
        tasks = [(cohort, procedure, job, *part) for job, part in zip(jobs, parts, strict=True)]
        ends = workers.map(_finish, tasks, counted=False)
        return [Run(*part, *end) for part, end in zip(parts, ends, strict=True)]


def prepare(cohort: Cohort, procedure: Procedure, job: Job) -> tuple[Recipe, Design]:
    """Learn the cleaning and scaling from the job's training rows, and apply them."""
    frame, groups = cohort.frame.iloc[job.train], cohort.patients.groups
    recipe = job.recipe or learn_recipe(frame, clean=cohort.is_cleaned, keep=cohort.fixed_columns)
    X, groups = recipe.apply(frame, warn=False), None if groups is None else groups[job.train]
    return recipe, make_design(X, job.y[job.train], groups, recipe.blocks, cohort.layout, procedure)


def _finish(
    cohort: Cohort,
    procedure: Procedure,
    job: Job,
    recipe: Recipe,
    design: Design,
    selection: Selection,
) -> tuple[Predictor, Predictions | None, Predictions | None]:
    features = design.fixed + selection.voted
    members = cohort.layout.members(recipe.blocks)
    columns = [column for name in design.names_of(features) for column in members[name]]
    model = fit_final_model(design, selection)
    predictor = Predictor(recipe.restricted_to(columns), model, cohort.input_columns)
    if not len(job.test):
        return predictor, None, None
    predictions = predictor.predict(cohort.frame[columns].iloc[job.test], warn=False)
    return predictor, predictions, model.predict_uninformed(len(job.test), procedure.metric.name)
