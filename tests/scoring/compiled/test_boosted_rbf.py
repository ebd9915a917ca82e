import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
from sklearn.svm import SVR

from fibe.models.estimators import RescaledSVC
from fibe.scoring.compiled.boosted_rbf import BoostedRbfEngine
from tests.scoring.cases import HARD_TABLES, make_fits, ordinary

SUBSET = (0, 1, 2)


def boost(X, y, train, n_classes, seed=0):
    """Our outputs for every row."""
    fits = make_fits(X, y, [(train, np.arange(len(X)))], n_classes, seed=seed)
    return BoostedRbfEngine(fits).predict([SUBSET], ())[0]


def reference(X, y, train, n_classes, seed=0):
    """scikit-learn's. Its classifier draws nothing, so a seed shuffles the rows instead."""
    X = X[:, SUBSET]
    if not n_classes:
        return AdaBoostRegressor(SVR(), random_state=seed).fit(X[train], y[train]).predict(X)[None]
    train = np.random.default_rng(seed).permutation(train)
    model = AdaBoostClassifier(RescaledSVC()).fit(X[train], y[train])
    return np.atleast_2d(model.decision_function(X).T)


def mean_gap(some, others):
    return np.mean([abs(a - b).mean() for a in some for b in others if a is not b])


def assert_as_close_as_its_own_seeds(X, y, train, n_classes, ours):
    theirs = [reference(X, y, train, n_classes, seed) for seed in range(3)]
    assert mean_gap(ours, theirs) <= 1.5 * mean_gap(theirs, theirs) + 0.02


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("table", HARD_TABLES)
def test_hard_tables_agree_with_sklearn(table, n_classes):
    X, y = HARD_TABLES[table](n_classes)
    train = np.arange(len(X) * 3 // 4)
    ours = [boost(X, y, train, n_classes, seed) for seed in range(3)]
    assert_as_close_as_its_own_seeds(X, y, train, n_classes, ours)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_repeated_rows_agree_with_sklearn(n_classes):
    X, y = ordinary(n_classes)
    train = np.concatenate([np.arange(60), *[np.arange(10)] * 5])
    ours = [boost(X, y, train, n_classes, seed) for seed in range(3)]
    assert_as_close_as_its_own_seeds(X, y, train, n_classes, ours)


def test_a_wild_value_that_some_bootstraps_miss_agrees_with_sklearn():
    X, y = ordinary(0)
    X[7, 0] = 999_999
    ours = [boost(X, y, np.arange(90), 0, seed) for seed in range(3)]
    assert_as_close_as_its_own_seeds(X, y, np.arange(90), 0, ours)


def test_an_absent_class_ranks_last_and_leaves_the_others_alone():
    X, y = ordinary(4)
    train = np.flatnonzero(y != 1)
    ours = boost(X, y, train, 4)
    present = ours[[0, 2, 3]]
    assert (ours[1] < present.min(axis=0)).all()
    assert_as_close_as_its_own_seeds(X, y, train, 4, [present])


def test_a_first_learner_no_better_than_chance_gives_neutral_output():
    X, y, train = np.ones((20, 3)), np.arange(20) % 2, np.arange(20)
    with pytest.raises(ValueError, match="worse than random"):
        reference(X, y, train, 2)
    np.testing.assert_array_equal(boost(X, y, train, 2), 0)


def test_a_constant_outcome_is_predicted_exactly():
    X, _ = ordinary(0)
    np.testing.assert_allclose(boost(X, np.full(len(X), 7.5), np.arange(90), 0), 7.5, atol=1e-6)


@settings(derandomize=True, deadline=None, database=None, max_examples=15)
@given(seed=st.integers(0, 2**16), n_rows=st.integers(12, 50), n_classes=st.sampled_from([0, 2, 3]))
def test_each_fit_and_subset_stands_alone(seed, n_rows, n_classes):
    X, y = ordinary(n_classes, n_rows=n_rows, seed=seed)
    rows = np.arange(n_rows)
    folds = [(rows[2:], rows[:2]), (rows[:-2], rows[-5:])]
    subsets = [(0,), (1, 3, 4)]
    together = BoostedRbfEngine(make_fits(X, y, folds, n_classes)).predict(subsets, ())
    alone = BoostedRbfEngine(make_fits(X, y, folds[1:], n_classes)).predict(subsets[1:], (1, 3))
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(together[1:, :, 2:], alone)
