"""Why not LASSO? Held-out score, size and recovery of each method, on identical folds.

A simulated cohort is scored on new patients from its population; a real table, by five-fold
cross-validation, repeated. Scores are AUC for classes and R² otherwise.
"""

import argparse
import time
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from real_tables import bundled_tables, folder_tables, print_table
from rivals import MAIN, rivals_for
from scipy import special
from simulation import SUITE
from sklearn.linear_model import LogisticRegression

from fibe.api import plan_study
from fibe.comparison.candidates import make_candidate
from fibe.metrics import METRICS
from fibe.parallel import Workers
from fibe.stats.intervals import corrected_t
from fibe.stats.stability import stability_of
from fibe.study.validation import fold_scores

OURS, LASSO = "fibe", "LASSO"


def simulated(population, seed):
    """The arguments of a study whose one validation fold is the new patients, and the truth."""
    draw = population.draw(seed, n_new=1000 if population.n_columns > 1000 else 4000)
    rows = np.arange(len(draw.y) + len(draw.new_y))
    arguments = {
        "feature_df": pd.concat([draw.X, draw.new_X]),
        "score_df": np.r_[draw.y, draw.new_y],
        "validation_cv": [np.split(rows, [len(draw.y)])],
    }
    return arguments, set(draw.true) if len(draw.true) == 5 else None


def real(table, seed):
    return {"feature_df": table.X, "score_df": table.y, **table.options}, None


def trial(make, source, seed, with_rivals):
    """A record for each method and fold of one cohort."""
    arguments, true = make(source, seed)
    arguments |= {"data_cleaning": True, "random_state": seed, "n_jobs": 1}
    with warnings.catch_warnings(action="ignore"):
        plan = plan_study(arguments)
        methods = MAIN | (rivals_for(plan) if with_rivals else {})
        frames = [measure(name, method, plan, arguments, true) for name, method in methods.items()]
    return pd.concat(frames).assign(cohort=source.name, seed=seed, has_rivals=with_rivals)


def measure(name, method, plan, arguments, true):
    candidate, started = make_candidate(name, method, plan, arguments), time.process_time()
    try:
        validation = candidate.validate(Workers(1, threads=True))
    except ValueError as refusal:
        if name in MAIN:
            raise
        print(f"{name} refused a cohort of shape {plan.cohort.frame.shape}: {refusal}", flush=True)
        return None
    seconds, cohort = (time.process_time() - started) / validation.n_folds, plan.cohort
    lists = validation.features
    return pd.DataFrame(
        {
            "method": name,
            "fold": range(len(lists)),
            "score": fold_scores(
                METRICS["AUC" if cohort.task.n_classes else "R2"], cohort, validation
            ),
            "size": list(map(len, lists)),
            "recovery": [
                2 * len(true & {*x}) / (len(true) + len(x)) if true else np.nan for x in lists
            ],
            "stability": stability_of(lists, len(plan.recipe.blocks)).estimate,
            "slope": calibration_slope(validation, cohort),
            "seconds": seconds,
            "overlap": validation.test_to_train if len(lists) > 1 else 0.0,
        }
    )


def calibration_slope(validation, cohort):
    """Of the pooled held-out predictions; NaN for more than two classes or a constant model."""
    y, outputs = cohort.patients.y[validation.rows], validation.predictions.outputs
    if len(outputs) > 1 or not np.ptp(outputs):
        return np.nan
    if not cohort.task.n_classes:
        return np.polyfit(outputs[0], y, 1)[0]
    log_odds = special.logit(outputs.T.clip(1e-6, 1 - 1e-6))
    return LogisticRegression(C=np.inf).fit(log_odds, y).coef_.item()


def beside_lasso(records):
    """Each record with LASSO's results on the same fold."""
    keys = ["cohort", "seed", "fold"]
    lasso = records[records["method"] == LASSO].set_index(keys)[["score", "size", "recovery"]]
    paired = records.join(lasso.add_suffix("_lasso"), on=keys)
    return paired.assign(difference=paired["score"] - paired["score_lasso"])


def cohort_rows(paired):
    for cohort, rows in paired[paired["method"] == OURS].groupby("cohort", sort=False):
        means = rows.mean(numeric_only=True)
        low, high = corrected_t(rows["difference"].dropna(), means["overlap"])
        yield (
            cohort,
            f"{means['score']:.3f}",
            f"{means['difference']:+.3f} ({low:+.3f} to {high:+.3f})",
            f"{means['size']:.1f} / {means['size_lasso']:.1f}",
            f"{shown(means['recovery'])} / {shown(means['recovery_lasso'])}",
        )


def method_rows(paired):
    """Each cohort counts once. The interval treats the cohorts as a sample."""
    for method, rows in paired.groupby("method", sort=False):
        by_cohort = rows.groupby("cohort").mean(numeric_only=True)
        means, differences = by_cohort.mean(), by_cohort["difference"]
        low, high = corrected_t(differences, 0)
        yield (
            method,
            len(by_cohort),
            f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})",
            f"{differences.min():+.3f}",
            f"{(by_cohort['size'] / by_cohort['size_lasso']).median():.0%}"
            f" / {means['size'] / means['size_lasso']:.0%}",
            shown(means["recovery"]),
            shown(means["stability"]),
            shown(rows["slope"].median()),
            shown(by_cohort["seconds"].median()),
        )


def shown(value):
    return "–" if np.isnan(value) else f"{value:.2f}"


def report(records):
    paired = beside_lasso(records)
    print_table(
        ["Cohort", "fibe", "Minus LASSO (95% interval)", "Size, fibe / LASSO", "F1, fibe / LASSO"],
        cohort_rows(paired),
    )
    header = ["Method", "Cohorts", "Minus LASSO (95% interval)", "Worst cohort"]
    header += ["Size against LASSO, median / total", "F1", "Stability", "Slope", "Seconds"]
    print_table(header, method_rows(paired[paired["method"].isin(MAIN)]))
    if paired["has_rivals"].any():
        print_table(header, method_rows(paired[paired["has_rivals"]]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="of real tables, as CSV files")
    parser.add_argument("--draws", type=int, default=10, help="of each simulated cohort")
    parser.add_argument("--repeats", type=int, default=3, help="of a real table's folds")
    parser.add_argument("--rival-draws", type=int, default=1, help="on which the slow methods run")
    parser.add_argument("--first-seed", type=int, default=6000, help="lower ones set the defaults")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    sources = [(simulated, population, options.draws) for population in SUITE]
    tables = [*bundled_tables(), *folder_tables(options.folder)]
    sources += [(real, table, options.repeats) for table in tables]
    trials = (
        delayed(trial)(make, source, options.first_seed + at, at < options.rival_draws)
        for make, source, count in sources
        for at in range(count)
    )
    if absent := [name for name in ("boruta", "abess") if not find_spec(name)]:
        print(f"Not installed, so left out: {', '.join(absent)}.\n")
    report(pd.concat(Parallel(options.jobs, batch_size=1)(trials), ignore_index=True))


if __name__ == "__main__":
    main()
