"""Compare the tournament with the genetic search on the demo data, and print a Markdown table.

Each draw is a new table. Features are selected on 80% of its rows, and then three classifiers are
fitted on those rows and scored on the rest. Needs xgboost.
"""

import argparse
import time

import pandas as pd
from joblib import Parallel, delayed
from real_tables import print_table
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from threadpoolctl import threadpool_limits

from fibe import GeneticSelector, TournamentSelector
from fibe.datasets import make_tree_rules
from fibe.tournament import evaluate_subset, holdout_split

SELECTORS = {
    "Tournament: score, max, local": TournamentSelector(),
    "Tournament: score, mean, local": TournamentSelector(aggregation="mean"),
    "Tournament: score, median, local": TournamentSelector(aggregation="median"),
    "Tournament: score, mean, global": TournamentSelector(aggregation="mean", scope="global"),
    "Tournament: score, max, penalty 0.01": TournamentSelector(penalty=0.01),
    "Tournament: importance, local": TournamentSelector(strategy="importance"),
    "Tournament: importance, global": TournamentSelector(strategy="importance", scope="global"),
    "Tournament: model": TournamentSelector(strategy="model"),
    "Genetic: knn": GeneticSelector(),
    "Genetic: tree": GeneticSelector("tree"),
    "`SelectKBest(k=5)`": SelectKBest(k=5),
}


def selections(X, y, seed):
    """Each method's name, features and CPU seconds, after the two yardsticks."""
    yield "All features", X.columns, 0.0
    yield "The five useful features", X.columns[:5], 0.0
    TournamentSelector().fit(X.iloc[:, :6], y)  # compiles, off the clock
    for name, unseeded in SELECTORS.items():
        selector = clone(unseeded)
        if "random_state" in selector.get_params():
            selector.set_params(random_state=seed)
        start = time.process_time()
        yield name, selector.fit(X, y).get_feature_names_out(), time.process_time() - start


def one_draw(seed):
    X, y = make_tree_rules(random_state=seed)
    train, test = holdout_split(y, random_state=seed)
    parts = X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test]
    with threadpool_limits(1):
        return [
            {
                "method": name,
                "n_selected": len(features),
                "n_useful": sum(feature.startswith("Useful") for feature in features),
                "seconds": seconds,
                **evaluate_subset(*parts, features),
            }
            for name, features, seconds in selections(*parts[:2], seed)
        ]


def row(name, results):
    scores = [results[model] for model in ("knn", "svm", "xgboost")]
    return (
        name,
        f"{results.n_selected.mean():.1f}",
        f"{results.n_useful.mean():.1f}",
        *(f"{score.mean():.2f} ± {score.sem():.2f}" for score in scores),
        f"{results.seconds.mean():.2f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two draws, not twenty")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    n_draws = 2 if options.quick else 20
    draws = Parallel(options.jobs)(delayed(one_draw)(seed) for seed in range(n_draws))
    by_method = pd.DataFrame([each for draw in draws for each in draw]).groupby(
        "method", sort=False
    )
    print(f"Means of {n_draws} draws of `make_tree_rules()`; test MCC ± its standard error.\n")
    print_table(
        ["Method", "Features", "Useful, of 5", "kNN", "SVM", "xgboost", "CPU seconds"],
        (row(name, results) for name, results in by_method),
    )


if __name__ == "__main__":
    main()
