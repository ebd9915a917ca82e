import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fibe.selectors.consensus.aggregation import aggregate, method_weights

METHODS = ["correlation", "permutation", "shap"]
SCORES = np.array([[0.9, 0, 0.2], [0.5, 0.3, 0.4], [0.5, 0.1, 1], [0.1, -0.1, 0]])


@pytest.mark.parametrize(
    ("aggregation", "weights", "expected", "order"),
    [
        ("rank_mean", None, [2.333333, 1.666667, 1.666667, 4], "bcad"),
        ("rank_mean", {"shap": 2, "correlation": 0.5}, [2.714286, 1.714286, 1.428571, 4], "cbad"),
        ("minmax_mean", None, [0.483333, 0.633333, 0.666667, 0], "cbad"),
        ("minmax_mean", {"correlation": 4}, [0.741667, 0.566667, 0.583333, 0], "acbd"),
        ("rank_mean", {"lofo": 9}, [2.333333, 1.666667, 1.666667, 4], "bcad"),
    ],
)
def test_worked_examples(aggregation, weights, expected, order):
    meta_scores, best_first = aggregate(SCORES, method_weights(weights, METHODS), aggregation)

    np.testing.assert_allclose(meta_scores, expected, atol=1e-6)
    assert "".join("abcd"[at] for at in best_first) == order


@pytest.mark.parametrize(("aggregation", "level"), [("rank_mean", 1), ("minmax_mean", 0)])
def test_rounding_noise_is_a_tie_and_ties_keep_input_order(aggregation, level):
    scores = np.array([[0.3], [0.1 + 0.2], [0.3]])

    meta_scores, best_first = aggregate(scores, np.ones(1), aggregation)

    assert meta_scores.tolist() == [level] * 3
    assert best_first.tolist() == [0, 1, 2]


def test_very_small_scores_are_rescaled_exactly():
    meta_scores, _ = aggregate(np.array([[0], [1e-10], [4e-10]]), np.ones(1), "minmax_mean")

    np.testing.assert_allclose(meta_scores, [0, 0.25, 1])


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(arrays(np.int64, (6, 3), elements=st.integers(-3, 3)))
def test_mean_ranks_match_pandas(scores):
    expected = pd.DataFrame(scores).rank(method="min", ascending=False).mean(axis=1)

    meta_scores, best_first = aggregate(scores.astype(float), np.ones(3), "rank_mean")

    np.testing.assert_allclose(meta_scores, expected)
    assert best_first.tolist() == expected.sort_values(kind="stable").index.tolist()
