"""What needs many more runs than the validation loop: other intervals, and the permutation test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Ints, Split
from fibe.folds import make_splits
from fibe.metrics import Metric, Truth, mean_of_defined
from fibe.stats.intervals import Interval, bates, conservative_z
from fibe.stats.permutation import p_value, permutation_scheme
from fibe.study.plan import BATES, BATES_REPEATS, CONSERVATIVE_Z, HALVINGS, Plan
from fibe.study.run import Job, Runner
from fibe.study.validation import fold_scores, validate_each


@dataclass(frozen=True)
class PermutationTest:
    """`scheme` completes "Outcomes were shuffled", and `null_hypothesis` "... is that"."""

    p_value: float
    scores: list[float]
    scheme: str
    null_hypothesis: str


def permutation_test(plan: Plan, runner: Runner, observed: float) -> PermutationTest:
    """Repeat the whole validation on shuffled outcomes, with its folds drawn afresh."""
    patients, rng = plan.cohort.patients, np.random.default_rng([plan.procedure.seed, 1])
    scheme = permutation_scheme(patients.y, patients.groups)
    outcomes = [patients.y[scheme.order(rng)] for _ in range(plan.n_permutations)]
    scores = _mean_scores(runner, "permutation", [(y, plan.splits_for(y)) for y in outcomes])
    p = p_value(observed, scores, plan.procedure.metric.higher_is_better)
    return PermutationTest(p, scores.tolist(), scheme.name, scheme.null_hypothesis)


def other_interval(plan: Plan, runner: Runner, score: float) -> Interval:
    """The Conservative Z or Bates interval, within the metric's range and around the score."""
    low, high = {CONSERVATIVE_Z: _conservative_z, BATES: _bates}[plan.interval_method](
        plan, runner, score
    )
    ends = np.clip([np.minimum(low, score), np.maximum(high, score)], *plan.procedure.metric.bounds)
    return Interval(*ends.tolist())


def _mean_scores(
    runner: Runner, name: str, designs: list[tuple[np.ndarray, list[Split]]]
) -> Floats:
    metric, validations = runner.procedure.metric, validate_each(runner, name, designs)
    pairs = zip(designs, validations, strict=True)
    return np.array(
        [mean_of_defined(fold_scores(metric, runner.cohort, v, y=y)) for (y, _), v in pairs]
    )


def _split(plan: Plan, rows: Ints, n_folds: int, repeat: int) -> list[Split]:
    """Default folds of some rows, as positions in the cohort."""
    patients, seed = plan.cohort.patients, plan.procedure.seed + 1 + repeat
    groups = None if patients.groups is None else patients.groups[rows]
    splits = make_splits(n_folds, plan.cohort.task, patients.y[rows], groups, seed)
    return [(rows[train], rows[test]) for train, test in splits]


def _conservative_z(plan: Plan, runner: Runner, score: float) -> Interval:
    y = plan.cohort.patients.y
    designs = [
        (y, _split(plan, half, plan.n_folds, repeat))
        for repeat in range(HALVINGS)
        for _, half in _split(plan, np.arange(len(y)), 2, repeat)
    ]
    return conservative_z(score, _mean_scores(runner, "half", designs).reshape(HALVINGS, 2))


def _bates(plan: Plan, runner: Runner, score: float) -> Interval:
    """Each run leaves out one fold or a pair, and a pair's run serves both its folds."""
    y, n_folds = plan.cohort.patients.y, plan.n_folds
    everyone, jobs = np.arange(len(y)), []
    pairs = [(a, b) for a in range(n_folds) for b in range(a + 1)]
    fold_of = np.empty((BATES_REPEATS, len(y)), dtype=np.int64)
    for repeat in range(BATES_REPEATS):
        for fold, (_, test) in enumerate(_split(plan, everyone, n_folds, repeat)):
            fold_of[repeat, test] = fold
        for a, b in pairs:
            is_out = np.isin(fold_of[repeat], (a, b))
            jobs.append(Job(f"nested{repeat}-{a}-{b}", y, everyone[~is_out], everyone[is_out]))
    # terms[repeat, f, row]: the row's term in the run without its own fold and fold f.
    terms = np.empty((BATES_REPEATS, n_folds, len(y)))
    for at, (job, run) in enumerate(zip(jobs, runner.run(jobs), strict=True)):
        repeat, (a, b) = at // len(pairs), pairs[at % len(pairs)]
        metric = plan.procedure.metric
        assert isinstance(metric, Metric) and run.predictions is not None
        singly = Truth(y[job.test], np.arange(len(job.test) + 1), plan.cohort.task.n_classes)
        other_fold = a + b - fold_of[repeat, job.test]
        terms[repeat, other_fold, job.test] = metric.by_fold(
            singly, run.predictions.read(metric.reads)
        )
    return _bates_from_terms(terms, fold_of, plan.cohort.patients.groups)


def _bates_from_terms(terms: Floats, fold_of: Ints, groups: Ints | None) -> Interval:
    units = np.arange(terms.shape[-1]) if groups is None else groups
    inner, outer = [], []
    for repeat, fold in np.ndindex(terms.shape[:2]):
        by_unit = pd.DataFrame({"term": terms[repeat, fold], "is_out": fold_of[repeat] == fold})
        means = by_unit.groupby(units).mean()
        inner.append(means["term"][means["is_out"] == 0].to_numpy())
        outer.append(means["term"][means["is_out"] == 1].to_numpy())
    estimate = bates(inner, outer, terms.shape[1])
    return Interval(estimate.low, estimate.high)
