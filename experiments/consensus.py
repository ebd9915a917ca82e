"""Time ConsensusSelector beside the consensus-fs package, and print a Markdown table.

Needs `pip install consensus-fs==0.1.1`. Both measure correlation, permutation importance by
accuracy, and SHAP on the training rows of the same forest, after a warm-up on a tiny table.
"""

import argparse
import contextlib
import io
import time

import consensusfs
import pandas as pd
from real_tables import print_table
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.ensemble import RandomForestClassifier

import fibe

N_TOP = 10
AS_THE_PEER = {"importance_on": "train", "scoring": "accuracy"}


def simulated(n_rows, n_columns):
    X, y = make_classification(n_rows, n_columns, n_informative=N_TOP, random_state=0)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y)


def measure(kind, X, y, **options):
    """Return the seconds that a fit takes, and the fitted selector."""
    selector = kind(RandomForestClassifier(random_state=0), n_features_to_select=N_TOP, **options)
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        selector.fit(X, y)
    return time.perf_counter() - start, selector


def row(X, y, n_jobs):
    seconds, ours = measure(fibe.ConsensusSelector, X, y, n_jobs=n_jobs, **AS_THE_PEER)
    peer_seconds, theirs = measure(consensusfs.ConsensusSelector, X, y, n_jobs=n_jobs)
    shared = len({*ours.best_features_} & {*theirs.best_features_})
    times = f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}×"
    return f"{len(X):,} × {X.shape[1]}", n_jobs, *times, shared, order(ours, theirs)


def order(ours, theirs):
    """The peer's sort is not stable, so it may swap features of equal meta-score."""
    if ours.best_features_ == theirs.best_features_:
        return "same"
    scores = ours.importance_df_["meta_score"]
    is_tie = scores[ours.best_features_].tolist() == scores[theirs.best_features_].tolist()
    return "same but for ties" if is_tie else "differs"


def rows(tables, cores):
    for n_jobs in cores:
        row(*simulated(40, N_TOP + 2), n_jobs)
        yield from (row(X, y, n_jobs) for X, y in tables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rows", type=int, default=2000, help="of the larger table")
    settings = parser.parse_args()
    tables = [load_breast_cancer(return_X_y=True, as_frame=True), simulated(settings.rows, 50)]
    print_table(
        [
            "Table",
            "Cores",
            "fibe, s",
            "consensus-fs, s",
            "Speed-up",
            f"Top {N_TOP} shared",
            "Order",
        ],
        rows(tables, settings.cores),
    )


if __name__ == "__main__":
    main()
