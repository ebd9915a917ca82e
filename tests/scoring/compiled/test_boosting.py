import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostRegressor

from fibe.scoring.compiled.boosting import (
    N_ROUNDS,
    draw_arrivals,
    draw_bootstrap,
    r2_update,
    weighted_median,
)
from tests.scoring.cases import ordinary


def test_scikit_learns_regressors_get_its_says_and_its_median():
    X, y = ordinary(0)
    model = AdaBoostRegressor(random_state=0).fit(X, y)
    predictions = np.column_stack([tree.predict(X) for tree in model.estimators_])
    weights = np.full(len(y), 1 / len(y))

    says = np.array([r2_update(weights, abs(p - y), False)[0] for p in predictions.T])

    np.testing.assert_allclose(says, model.estimator_weights_[: len(says)], atol=1e-4)
    np.testing.assert_allclose([weighted_median(p, says) for p in predictions], model.predict(X))


@pytest.mark.parametrize(
    ("errors", "first", "say"),
    [([0.0, 0.0], False, 1), ([1.0, 2.0], True, 1), ([1.0, 2.0], False, 0)],
    ids=["perfect", "poor but alone", "poor"],
)
def test_regression_stops_early(errors, first, say):
    assert r2_update(np.full(2, 0.5), np.array(errors), first) == (say, False)


def test_bootstrap_counts_are_multinomial():
    weights = np.array([0.05, 0.4, 0.0, 0.25, 0.3])
    counts = np.empty((100 * N_ROUNDS, 5))
    arrivals = np.concatenate([draw_arrivals(seed, most_rows=9) for seed in range(100)])
    for times, out in zip(arrivals, counts, strict=True):
        draw_bootstrap(weights, times, out)

    assert (counts.sum(axis=1) == 5).all()
    np.testing.assert_allclose(counts.mean(axis=0), 5 * weights, atol=0.05)
    covariance = 5 * (np.diag(weights) - np.outer(weights, weights))
    np.testing.assert_allclose(np.cov(counts.T), covariance, atol=0.08)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 4)), min_size=1, max_size=N_ROUNDS))
def test_weighted_median_matches_numpy(pairs):
    predictions, says = np.array(pairs, dtype=float).T.copy()
    expected = np.quantile(predictions, 0.5, weights=says, method="inverted_cdf")
    assert weighted_median(predictions, says) == expected
