"""Carrying out a planned study: validate the run, and make one run on all rows."""

import numpy as np

from fibe.arrays import Floats
from fibe.checks import warn_user
from fibe.cohort.logs import cleaning_logs
from fibe.method.calibration import OutOfFold
from fibe.method.outer_loop import Ledger
from fibe.method.record import make_record
from fibe.metrics import mean_of_defined
from fibe.parallel import Workers
from fibe.scoring.scorer import SubsetScorer
from fibe.stats.intervals import Estimate
from fibe.stats.stability import stability_of
from fibe.study.about import describe_settings, describe_study
from fibe.study.findings import Findings, Performance
from fibe.study.plan import CORRECTED_T, Plan
from fibe.study.resampling import other_interval, permutation_test
from fibe.study.run import Job, Run, Runner
from fibe.study.second_cohort import predict_second_cohort
from fibe.study.validation import (
    Validation,
    fold_mean,
    fold_scores,
    held_out,
    jobs_for,
    score_folds,
    validate_each,
)


def conduct(plan: Plan, ledger: Ledger | None = None) -> Findings:
    """Make every run of the study. Searches that `ledger` knows are not repeated."""
    cohort, procedure = plan.cohort, plan.procedure
    threads, verbose = procedure.model.is_compiled, plan.verbose > 0
    with Workers(plan.n_jobs, threads=threads, verbose=verbose, total=plan.n_searches) as workers:
        runner = Runner(cohort, procedure, workers, ledger)
        whole, validation = _run_and_validate(plan, runner)
        record = make_record(whole.design, whole.selection)
        workers.say("\n".join(record.progress_lines(with_steps=plan.verbose > 1)))
        performance = _measure(plan, runner, whole, validation)
    record.warn_if_empty()
    left_out = cohort.left_out | whole.recipe.dropped
    return Findings(
        settings=describe_settings(plan),
        about=describe_study(plan, whole),
        predictor=whole.predictor,
        record=record,
        performance=performance,
        stability=stability_of(validation.features, len(whole.design.offered)),
        left_out=left_out,
        cleaning_log=cleaning_logs(whole.recipe.rules, left_out),
        cautions=cohort.cautions + _undefined_folds(performance),
        patients=cohort.patients,
        validation=validation,
        second=predict_second_cohort(plan.second, whole.predictor, procedure)
        if plan.second
        else None,
    )


def _run_and_validate(plan: Plan, runner: Runner) -> tuple[Run, Validation]:
    y = plan.cohort.patients.y
    everyone = np.arange(len(y))
    whole = Job("all", y, everyone, everyone[:0], plan.recipe)
    runs = runner.run([whole, *jobs_for("validation", y, plan.splits)])
    return next(runs), Validation.of(plan.splits, map(held_out, runs))


def _measure(plan: Plan, runner: Runner, whole: Run, validation: Validation) -> Performance:
    cohort, metric = plan.cohort, plan.procedure.metric
    scores = fold_scores(metric, cohort, validation)
    score = fold_mean(metric, scores, validation, cohort.patients)
    if plan.interval_method != CORRECTED_T:
        score = Estimate(score.estimate, *other_interval(plan, runner, score.estimate))
    fixed_only = _fixed_only_scores(plan, runner) if cohort.layout.fixed else None
    return Performance(
        metric=metric.name,
        higher_is_better=metric.higher_is_better,
        fold_scores=scores,
        score=score,
        uninformed_scores=fold_scores(metric, cohort, validation, uninformed=True),
        apparent=_apparent_score(plan, whole),
        fixed_only_scores=fixed_only,
        added_value=None if fixed_only is None else validation.difference(scores, fixed_only),
        permutation=permutation_test(plan, runner, score.estimate) if plan.n_permutations else None,
    )


def _fixed_only_scores(plan: Plan, runner: Runner) -> Floats:
    fixed = plan.with_fixed_alone()
    cohort, alone = fixed.cohort, Runner(fixed.cohort, fixed.procedure, runner.workers)
    (validation,) = validate_each(alone, "fixed", [(cohort.patients.y, plan.splits)])
    return fold_scores(plan.procedure.metric, cohort, validation)


def _apparent_score(plan: Plan, whole: Run) -> float:
    """The final features, rescored on the outer folds that chose them."""
    design, procedure, selection = whole.design, plan.procedure, whole.selection
    if procedure.search_loss == "metric":  # by the model's own labels, as the original does
        scorer = SubsetScorer(design.sample, selection.splits, procedure.objective, procedure.seed)
        scores = scorer.fold_scores([design.subset_of(design.fixed + selection.voted)])[0]
    else:
        out_of_fold = OutOfFold(design, selection)
        folds = out_of_fold.folds
        predictions = out_of_fold.apparent_predictions(whole.predictor.model)
        X = plan.cohort.frame[whole.predictor.columns].iloc[np.concatenate(folds.tests)]
        scores = score_folds(procedure.metric, procedure.task, folds.truth, predictions, X)
    return float(mean_of_defined(scores))


def _undefined_folds(performance: Performance) -> list[str]:
    n_undefined, n_folds = np.isnan(performance.fold_scores).sum(), len(performance.fold_scores)
    if not n_undefined:
        return []
    caution = (
        f"{performance.metric} is undefined in {n_undefined} of the {n_folds} validation folds, "
        "which hold a single class or value. The score is the mean of the others."
    )
    warn_user(caution)
    return [caution]
