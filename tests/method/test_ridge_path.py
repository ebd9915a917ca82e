import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

from fibe.method.ridge_path import cross_validate_paths

PENALTIES = np.array([40.0, 0.1])


def explained_by_scikit_learn(X, Y, splits, choices, penalty):
    predicted, truth = [], []
    for (train, test), columns in zip(splits, choices, strict=True):
        ridge = Ridge(penalty).fit(X[train][:, columns], Y[train])
        means = Y[train].mean(axis=0)
        predicted.append(ridge.predict(X[test][:, columns]).reshape(len(test), -1) - means)
        truth.append(Y[test] - means)
    predicted, truth = np.vstack(predicted), np.vstack(truth)
    slopes = ((predicted * truth).sum(axis=0) / (predicted**2).sum(axis=0)).clip(0, 2)
    return (truth**2 - (truth - slopes * predicted) ** 2).mean(axis=0)


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10_000), st.sampled_from([1, 3]), st.sampled_from([8, 1200]))
def test_each_point_is_a_cross_validated_ridge_regression(seed, n_outcomes, n_columns):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, n_columns))
    Y = X[:, -3:] @ rng.normal(size=(3, n_outcomes)) + rng.normal(size=(60, n_outcomes))
    splits = list(KFold(3).split(X))
    orders, explained = cross_validate_paths(X.T, Y.T, splits, PENALTIES)
    assert not explained[:, 0].any()
    for at, size in [(0, 1), (0, 8), (1, 5)]:
        choices = [order[:size] for order in orders]
        expected = explained_by_scikit_learn(X, Y, splits, choices, PENALTIES[at])
        np.testing.assert_allclose(explained[at, size], expected, atol=1e-9)


def test_a_folds_path_never_sees_its_test_rows():
    rng = np.random.default_rng(0)
    lines, outcomes = rng.normal(size=(1500, 50)), rng.normal(size=(1, 50))
    splits = [(np.arange(40), np.arange(40, 50))]
    before = cross_validate_paths(lines, outcomes, splits, PENALTIES).orders
    lines[:, 40:], outcomes[:, 40:] = 100 * lines[::-1, 40:], 100
    np.testing.assert_array_equal(
        cross_validate_paths(lines, outcomes, splits, PENALTIES).orders, before
    )
