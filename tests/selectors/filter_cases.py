"""Worked examples and slow, literal oracles, which both forms of the filters must match."""

import math

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.metrics import mutual_info_score

IRIS, SPECIES = load_iris(return_X_y=True)
WEIGHTS = [0.3, 0.5, 0.7, 0.8]
COEFFICIENTS = [[0.1, 0.2, -0.8, 0.9]] * 3
COUNTING, ALTERNATING = np.arange(1.0, 9)[:, None], [0, 1] * 4
# Two bins part the first three rows from the rest, as these labels do.
CEILING, AT_CEILING = np.array([1.0, 2, 3] + [9] * 7)[:, None], [0] * 3 + [1] * 7
TINY, TINY_LABELS = np.array([[0, 0, 18, 1], [0, 1, 12, 0], [1, 0, 15, 0.1]]), [1, 0, 0]
TINY_SCORES = {
    "InfoGainSelector": [0.251629, 0.251629, 0.918296, 0.918296],
    "GiniSelector": [0.111111, 0.111111, 0.444444, 0.444444],
    "CorrelationSelector": [0.5, 0.5, 0.866025, 0.866025],
}
TINY_MERGED = [[18, 1], [12, 0], [15, 0.1]]

_PEARSON, _UNBINNED = {"correlation_type": "pearson"}, {"n_bins": None}
_LR = {"coefficient_matrix": COEFFICIENTS}
_IRIS_SCORES = [
    ("CorrelationSelector", _PEARSON, [0.782561, 0.426658, 0.949035, 0.956547]),
    ("CorrelationSelector", {}, [0.798078, 0.440290, 0.935431, 0.938179]),
    ("GiniSelector", _UNBINNED, [0.347259, 0.198992, 0.604000, 0.603889]),
    ("InfoGainSelector", _UNBINNED, [0.876938, 0.516643, 1.446317, 1.435898]),
    ("GiniSelector", {}, [0.287145, 0.159579, 0.560177, 0.562296]),
    ("InfoGainSelector", {}, [0.730170, 0.403933, 1.343912, 1.349360]),
    ("LRSelector", _LR, [0.111111, 0.222222, 0.888889, 1]),
    ("LRSelector", _LR | {"normalize": "sum"}, [0.05, 0.1, 0.4, 0.45]),
    ("LRSelector", _LR | {"scale_coefficients": True}, [0.143116, 0.159420, 1, 0.407609]),
]
# Selector, parameters, features, labels, scores.
SCORES = [(name, options, IRIS, SPECIES, scores) for name, options, scores in _IRIS_SCORES] + [
    ("GiniSelector", {"n_bins": 4}, COUNTING, ALTERNATING, [0]),
    ("InfoGainSelector", {"n_bins": 4}, COUNTING, ALTERNATING, [0]),
    ("GiniSelector", _UNBINNED, COUNTING, ALTERNATING, [0.5]),
    ("InfoGainSelector", _UNBINNED, COUNTING, ALTERNATING, [1]),
    ("GiniSelector", {"n_bins": 2}, CEILING, AT_CEILING, [1 - 0.3**2 - 0.7**2]),
]

_PROBE = {"selector_type": "random_cutoff"}
# Weights, parameters, the selection.
SELECTIONS = [
    (WEIGHTS, {"percentile": 0.51}, [3, 2]),
    (WEIGHTS, {"percentile": 0.05}, [3]),
    ([1.0] * 100, {"percentile": 0.29}, list(range(29))),
    (WEIGHTS, _PROBE | {"random_cutoff": 0}, [3, 2]),
    (WEIGHTS, _PROBE, [3, 2]),
    (WEIGHTS, _PROBE | {"random_cutoff": 0.25}, [3, 2, 1]),
    (WEIGHTS, _PROBE | {"random_cutoff": 1}, [3, 2, 1, 0]),
    (WEIGHTS, {"selector_type": "num_top_features"}, [3, 2, 1, 0]),
    ([0.3, 0.1 + 0.2], {"selector_type": "num_top_features", "num_top_features": 1}, [0]),
]

# Selector, parameters, and the parameter that the error must name.
BAD_PARAMETERS = [
    ("GiniSelector", {"selector_type": "best"}, "selector_type"),
    ("GiniSelector", {"num_top_features": 0}, "num_top_features"),
    ("GiniSelector", {"percentile": 50}, "percentile"),
    ("GiniSelector", {"random_cutoff": -0.1}, "random_cutoff"),
    ("GiniSelector", {"random_state": -1}, "random_state"),
    ("InfoGainSelector", {"n_bins": 1}, "n_bins"),
    ("CorrelationSelector", {"correlation_type": "kendall"}, "correlation_type"),
    ("ImportanceSelector", {"feature_weights": [1, 2]}, "feature_weights"),
    ("ImportanceSelector", {"feature_weights": COEFFICIENTS}, "feature_weights"),
    ("ImportanceSelector", {"feature_weights": [1, 2, 3, np.nan]}, "feature_weights"),
    ("LRSelector", {"coefficient_matrix": [[1, 2]] * 4}, "coefficient_matrix"),
    ("LRSelector", _LR | {"normalize": "mean"}, "normalize"),
]


def awkward_table(seed, n_rows):
    """Columns with ties, mostly zeros, a ceiling, a constant and a large offset; three classes."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % 3)
    signal = y + rng.normal(size=n_rows)
    rare = signal * (rng.random(n_rows) < 0.3)
    constants = np.full(n_rows, 0.1), np.zeros(n_rows)
    shapes = signal, signal.round(), rare, -abs(rare), np.minimum(signal, 0.2), 1e6 + signal
    return np.column_stack([*shapes, *constants]), y


def literal_bins(values, n_bins):
    distinct, ordered = sorted(set(values)), sorted(values)
    if n_bins is None or len(distinct) <= n_bins:
        return [distinct.index(value) for value in values]
    edges = [ordered[math.ceil(i * len(values) / n_bins) - 1] for i in range(1, n_bins)]
    edges = {distinct[-2] if edge == distinct[-1] else edge for edge in edges}
    return [sum(edge < value for edge in edges) for value in values]


def expected_gini(X, y, n_bins=10):
    def purity(labels):
        return (labels.value_counts(normalize=True) ** 2).sum()

    y = pd.Series(y)
    parts = [y.groupby(np.array(literal_bins(x, n_bins))) for x in X.T]
    return [sum(len(part) * purity(part) for _, part in p) / len(y) - purity(y) for p in parts]


def expected_information(X, y, n_bins=10):
    return [mutual_info_score(literal_bins(x, n_bins), y) / math.log(2) for x in X.T]


def expected_pearson(X, y):
    return [abs(stats.pearsonr(x, y).statistic) if np.ptp(x) else 0 for x in X.T]


def expected_spearman(X, y):
    return [abs(stats.spearmanr(x, y).statistic) if np.ptp(x) else 0 for x in X.T]
