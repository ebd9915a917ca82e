"""Time both searches beside a plain scikit-learn loop, and print a Markdown table.

The loop fits a random sample of the very subsets that the search tried, on the same rows, and its
time is scaled up to all of them. It gets its columns already standardised. All is on one core.
"""

import argparse
from unittest.mock import patch

import numpy as np
from real_tables import print_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from timing import shortest

from fibe import GeneticSelector, TournamentSelector
from fibe.datasets import make_tree_rules
from fibe.tournament.judge import Judge

PEERS = {
    "tree": DecisionTreeClassifier(max_depth=6, random_state=0),
    "logistic": LogisticRegression(),
    "svm": SVC(),
}
SEARCHES = [
    (TournamentSelector, "tree"),
    (TournamentSelector, "logistic"),
    (TournamentSelector, "svm"),
    (GeneticSelector, "logistic"),
    (GeneticSelector, "svm"),
]


def fits_of(selector, X, y):
    """The judge, subset and score of every fit in a search. This also compiles its engine."""
    fits, scores_of = [], Judge.scores

    def noting(judge, subsets):
        scores = scores_of(judge, subsets)
        fits.extend((judge, *pair) for pair in zip(subsets, scores, strict=True))
        return scores

    with patch.object(Judge, "scores", noting):
        selector.fit(X, y)
    return fits


def plain_loop(model, fits):
    scores = []
    for judge, subset, _ in fits:
        (train, test), y = judge.split, judge.sample.y
        X = judge.sample.columns[list(subset)].T
        scores.append(matthews_corrcoef(y[test], model.fit(X[train], y[train]).predict(X[test])))
    return np.array(scores)


def row(kind, name, X, y, n_sampled, repeats):
    selector = kind(name, random_state=0)
    fits = fits_of(selector, X, y)
    sampled = [fits[at] for at in np.random.default_rng(0).permutation(len(fits))[:n_sampled]]
    ours, _ = shortest(repeats, selector.fit, X, y)
    seconds, scores = shortest(repeats, plain_loop, PEERS[name], sampled)
    theirs = seconds * len(fits) / len(sampled)
    difference = np.abs(scores - [score for *_, score in sampled]).mean()
    counts = f"{len(fits):,}", f"{len(sampled):,}"
    times = f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}×"
    return f"`{kind.__name__}`", name, *counts, *times, f"{difference:.4f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="time once, on a smaller sample")
    n_sampled, repeats = (100, 1) if parser.parse_args().quick else (500, 3)
    X, y = make_tree_rules(random_state=0)
    print(f"{len(X):,} rows and {X.shape[1]} features; CPU seconds, the best of {repeats}.\n")
    counts, times = ("Fits", "Fits timed in the loop"), ("fibe", "scikit-learn loop", "Speed-up")
    with threadpool_limits(1):
        print_table(
            ["Search", "Classifier", *counts, *times, "Mean gap in MCC"],
            (row(kind, name, X, y, n_sampled, repeats) for kind, name in SEARCHES),
        )


if __name__ == "__main__":
    main()
