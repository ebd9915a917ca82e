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
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.ensemble import RandomForestClassifier

import fibe

N_TOP = 10
AS_THE_PEER = {"importance_on": "train", "scoring": "accuracy"}


def simulated(n_rows, n_columns):
    X, y = make_classification(n_rows, n_columns, n_informative=N_TOP, random_state=0)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y)


def measure(kind, X, y, **options):
    """Return the seconds that a fit takes, and the best features in order."""
    selector = kind(RandomForestClassifier(random_state=0), n_features_to_select=N_TOP, **options)
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        selector.fit(X, y)
    return time.perf_counter() - start, list(selector.best_features_)


def compare(X, y, n_jobs):
    ours = measure(fibe.ConsensusSelector, X, y, n_jobs=n_jobs, **AS_THE_PEER)
    return ours, measure(consensusfs.ConsensusSelector, X, y, n_jobs=n_jobs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rows", type=int, default=2000, help="of the larger table")
    settings = parser.parse_args()
    tables = [load_breast_cancer(return_X_y=True, as_frame=True), simulated(settings.rows, 50)]
    print(f"| Table | Cores | fibe, s | consensus-fs, s | Speed-up | Top {N_TOP} shared | Order |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | --- |")
    for n_jobs in settings.cores:
        compare(*simulated(40, N_TOP + 2), n_jobs)
        for X, y in tables:
            (ours, our_top), (theirs, their_top) = compare(X, y, n_jobs)
            print(
                f"| {len(X):,} × {X.shape[1]} | {n_jobs} | {ours:.2f} | {theirs:.2f} "
                f"| {theirs / ours:.1f}× | {len(set(our_top) & set(their_top))} "
                f"| {'same' if our_top == their_top else 'differs'} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
