import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor

from fibe.scoring.compiled.boosted_trees import BoostedTreesEngine
from tests.scoring.cases import HARD_TABLES, ordinary
from tests.scoring.compiled.tree_oracles import (
    assert_like_another_seed,
    engine_output,
    holdout,
    sklearn_output,
)


def sklearn_decision(X, y, split, seed=0):
    return sklearn_output(AdaBoostClassifier(), "decision_function", X, y, split, seed)


def assert_regression_agrees(X, y, split):
    theirs = [sklearn_output(AdaBoostRegressor(), "predict", X, y, split, s) for s in range(3)]
    ours = [engine_output(BoostedTreesEngine, X, y, split, 0, seed) for seed in range(10)]
    assert_like_another_seed(ours, theirs, slack=1.3)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("table", HARD_TABLES)
def test_decisions_match_scikit_learn(table, n_classes):
    X, y = HARD_TABLES[table](n_classes)
    train, test = holdout(len(y))
    # Equal classes make mirror-image stumps tie, and scikit-learn settles that by its rounding.
    split = train[1:], test

    ours = engine_output(BoostedTreesEngine, X, y, split, n_classes)

    assert any(np.allclose(ours, sklearn_decision(X, y, split, seed)) for seed in range(30))


@settings(derandomize=True, deadline=None, database=None, max_examples=6)
@given(seed=st.integers(0, 2**32), n_classes=st.integers(2, 4), noise=st.sampled_from([0.1, 1]))
def test_decisions_are_exact_on_larger_tables(seed, n_classes, noise):
    X, y = ordinary(n_classes, n_rows=301, noise=noise, seed=seed)
    split = holdout(len(y))
    ours = engine_output(BoostedTreesEngine, X, y, split, n_classes)
    np.testing.assert_allclose(ours, sklearn_decision(X, y, split), atol=1e-9)


@pytest.mark.parametrize("table", HARD_TABLES)
def test_regression_is_as_close_to_scikit_learn_as_another_seed(table):
    X, y = HARD_TABLES[table](0)
    assert_regression_agrees(X, y, holdout(len(y)))


def test_repeated_rows_count_each_time():
    train, test = holdout(120)
    split = np.r_[train, np.tile(train[:20], 3)], test
    assert_regression_agrees(*ordinary(0), split)
    X, y = ordinary(2)
    ours = engine_output(BoostedTreesEngine, X, y, split, 2)
    np.testing.assert_allclose(ours, sklearn_decision(X, y, split), atol=1e-9)


def test_an_absent_class_is_ranked_last_and_changes_nothing_else():
    X, y = ordinary(4)
    train, test = holdout(len(y))
    split = train[y[train] != 1], test

    ours = engine_output(BoostedTreesEngine, X, y, split, 4)

    np.testing.assert_allclose(ours[[0, 2, 3]], sklearn_decision(X, y, split), atol=1e-9)
    assert ours[1].max() < ours[[0, 2, 3]].min()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_first_stump_no_better_than_chance_gives_a_neutral_decision(n_classes):
    X, y, rows = np.ones((24, 1)), np.arange(24) % n_classes, np.arange(24)
    assert not engine_output(BoostedTreesEngine, X, y, (rows, rows), n_classes).any()


def test_boosting_stops_at_a_later_stump_no_better_than_chance():
    X, y, rows = np.ones((8, 1)), np.array([0, 0, 1, 1, 1, 1, 1, 1]), np.arange(8)
    ours = engine_output(BoostedTreesEngine, X, y, (rows, rows), 2)
    np.testing.assert_allclose(ours, sklearn_decision(X, y, (rows, rows)))


def test_a_constant_outcome_is_predicted():
    X, _ = ordinary(0)
    output = engine_output(BoostedTreesEngine, X, np.full(120, 0.3), holdout(120), 0)
    np.testing.assert_allclose(output, 0.3)
