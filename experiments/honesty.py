"""Does the interval cover the final model's true score, and is the permutation test level?

The true score is the final model's on 20,000 new patients from the same population.
"""

import argparse
import warnings
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from real_tables import print_table
from simulation import Population

from fibe import fibe
from fibe.metrics import METRICS
from fibe.study.validation import fold_mean

FOR_CLASSES = ("Accuracy", "AUC", "BalancedAccuracy", "F1-score", "MCC", "Brier", "LogLoss")
FOR_QUANTITIES = ("MAE", "RMSE", "R2")
CLASSES = (
    Population("100 rows, no signal", 100, 15, 0.5, signal=0),
    Population("100 rows, weak", 100, 15, 0.5, signal=1),
    Population("100 rows, strong", 100, 15, 0.5, signal=4),
    Population("1,000 rows, weak", 1000, 8, 0.3, signal=1),
    Population("400 rows, 5% events", 400, 10, 0.05, signal=1.5),
    Population("50 patients × 3 visits", 150, 15, 0.5, signal=1.5, visits=3),
)
QUANTITIES = (
    Population("100 rows, no signal", 100, 15, signal=0),
    Population("100 rows, weak", 100, 15, signal=0.5),
    Population("1,000 rows, strong", 1000, 8, signal=2),
    Population("50 patients × 3 visits", 150, 15, signal=1, visits=3),
)
NULLS = (
    Population("independent rows", 60, 6, 0.5, signal=0),
    Population("30 patients × 3 visits", 90, 6, signal=0, visits=3),
)
OPTIMISM = (
    Population("no signal, 60 × 100", 60, 100, 0.5, signal=0),
    Population("weak, 100 × 30", 100, 30, 0.5, signal=1),
    Population("strong, 300 × 30", 300, 30, 0.5),
    Population("50 patients × 3 visits", 150, 15, 0.5, signal=1, visits=3),
)


def study(draw, **options):
    options = {"groups": draw.groups, "verbose": False, "n_jobs": 1} | options
    with warnings.catch_warnings(action="ignore"):  # an empty vote is expected on noise
        return fibe(draw.X, draw.y, **options)


def true_scores(result, draw):
    predictions = result.findings.predictor.predict(draw.new_X)
    n_classes = result.findings.task.n_classes
    return {
        name: float(METRICS[name].of(draw.new_y, predictions.read(METRICS[name].reads), n_classes))
        for name in (FOR_CLASSES if n_classes else FOR_QUANTITIES)
    }


def coverage(population, seed):
    """For each metric, whether its interval holds the true score."""
    draw = population.draw(seed, n_new=20_000)
    result, covered = study(draw), []
    validation, patients = result.findings.validation, result.findings.patients
    truth = validation.truth(patients.y, result.findings.task.n_classes)
    for name, true in true_scores(result, draw).items():
        scores = METRICS[name].by_fold(truth, validation.predictions.read(METRICS[name].reads))
        _, low, high, _ = fold_mean(METRICS[name], scores, validation, patients)
        covered.append(low - 1e-9 <= true <= high + 1e-9)
    return covered


def rejects(population, seed):
    metric = "LogLoss" if population.event_rate else "MAE"
    options = {"metric": metric, "nFold": 3, "n_permutations": 19, "random_state": seed}
    return study(population.draw(seed), **options).p_value <= 0.05


def optimism(population, seed):
    """Reported minus true accuracy: the original's, which knows no groups, and ours."""
    draw = population.draw(seed, n_new=5000)
    original, ours = study(draw, search_loss="metric", groups=False), study(draw)
    return (
        original.apparent_score - true_scores(original, draw)["Accuracy"],
        ours.score - true_scores(ours, draw)["Accuracy"],
    )


def repeated(trial, population, seeds, n_jobs):
    return Parallel(n_jobs)(delayed(trial)(population, seed) for seed in seeds)


def coverage_rows(settings, seeds, n_jobs):
    for population in settings:
        shares = np.mean(repeated(coverage, population, seeds, n_jobs), axis=0)
        yield population.name, *(f"{100 * share:.1f}" for share in shares)


def permutation_rows(seeds, n_jobs):
    for population in NULLS:
        yield population.name, f"{np.mean(repeated(rejects, population, seeds, n_jobs)):.1%}"


def optimism_rows(seeds, n_jobs):
    for population in OPTIMISM:
        means = np.mean(repeated(optimism, population, seeds, n_jobs), axis=0)
        yield population.name, *(f"{mean:+.3f}" for mean in means)


PARTS = {
    "classes": (250, ["Coverage, %", *FOR_CLASSES], partial(coverage_rows, CLASSES)),
    "continuous": (250, ["Coverage, %", *FOR_QUANTITIES], partial(coverage_rows, QUANTITIES)),
    "permutation": (120, ["Null cohort", "Rejected at 5%"], permutation_rows),
    "optimism": (30, ["Cohort", "The original's figure − truth", "Ours − truth"], optimism_rows),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cohorts", type=int, help="per setting")
    parser.add_argument("--first-seed", type=int, default=6000)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    for part in options.only:
        usual, header, rows = PARTS[part]
        seeds = range(options.first_seed, options.first_seed + (options.cohorts or usual))
        print(f"{len(seeds)} cohorts per setting.\n")
        print_table(header, rows(seeds, options.jobs))


if __name__ == "__main__":
    main()
