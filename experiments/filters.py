"""Time the filters beside scikit-learn and SciPy on one table, and print a Markdown table."""

import argparse

import numpy as np
from real_tables import print_table
from scipy.stats import rankdata
from sklearn.feature_selection import SelectKBest, mutual_info_classif, r_regression
from threadpoolctl import threadpool_limits
from timing import shortest

from fibe import CorrelationSelector, GiniSelector, InfoGainSelector

N_PLANTED = 10


def planted_table(n_rows, n_columns):
    """Normal noise, in which the first columns are shifted by the class."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n_rows, n_columns)), rng.integers(2, size=n_rows)
    X[:, :N_PLANTED] += 0.5 * y[:, None]
    return X, y


def measure(score, X, y, repeats):
    """Return the shortest CPU time, and how many planted columns lead the scores."""
    seconds, scores = shortest(repeats, score, X, y)
    return seconds, int((np.argsort(-scores)[:N_PLANTED] < N_PLANTED).sum())


def fitted_scores(selector):
    return lambda X, y: selector.fit(X, y).scores_


def scipy_spearman(X, y):
    return np.abs(r_regression(rankdata(X, axis=0), rankdata(y)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--columns", type=int, default=2_000)
    size = parser.parse_args()
    X, y = planted_table(size.rows, size.columns)
    mutual, ranks = "`SelectKBest(mutual_info_classif)`", "SciPy's `rankdata`, then `r_regression`"
    peers = {
        mutual: measure(fitted_scores(SelectKBest(mutual_info_classif)), X, y, repeats=1),
        ranks: measure(scipy_spearman, X, y, repeats=3),
        "`r_regression`": measure(lambda X, y: np.abs(r_regression(X, y)), X, y, repeats=3),
    }
    print(f"{size.rows:,} rows by {size.columns:,} columns; CPU seconds on one thread.\n")
    rows = []
    for name, selector, peer in [
        ("Information gain", InfoGainSelector(), mutual),
        ("Gini", GiniSelector(), mutual),
        ("Spearman", CorrelationSelector(), ranks),
        ("Pearson", CorrelationSelector(correlation_type="pearson"), "`r_regression`"),
    ]:
        seconds, found = measure(fitted_scores(selector), X, y, repeats=3)
        peer_seconds, peer_found = peers[peer]
        times = f"{seconds:.2f}", peer, f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}×"
        rows.append((name, *times, f"{found}, {peer_found}"))
    planted = f"Of {N_PLANTED} planted: ours, peer"
    print_table(["Filter", "Seconds", "Peer", "Seconds", "Speed-up", planted], rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
