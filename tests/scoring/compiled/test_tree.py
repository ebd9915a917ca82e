from itertools import accumulate

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from fibe.scoring.compiled.tree import TreeEngine
from tests.scoring.cases import HARD_TABLES, ordinary
from tests.scoring.compiled.tree_oracles import engine_output, holdout, sklearn_output

TREE = DecisionTreeClassifier(max_depth=6)


def assert_some_seed_agrees(X, y, split, n_classes):
    """Seeds only settle ties, so scikit-learn gives each of our answers under some seed."""
    ours = engine_output(TreeEngine, X, y, split, n_classes)
    theirs = (sklearn_output(TREE, "predict_proba", X, y, split, seed) for seed in range(30))
    agreements = (np.isclose(ours, output).all(axis=0) for output in theirs)
    assert any(so_far.all() for so_far in accumulate(agreements, np.logical_or))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("table", HARD_TABLES)
def test_probabilities_match_scikit_learn(table, n_classes):
    X, y = HARD_TABLES[table](n_classes)
    assert_some_seed_agrees(X, y, holdout(len(y)), n_classes)


def test_repeated_rows_count_each_time():
    X, y = ordinary(2)
    train, test = holdout(len(y))
    assert_some_seed_agrees(X, y, (np.r_[train, train[:30], train[:10]], test), 2)


def test_a_split_without_gain_is_still_made():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    rows = np.arange(4)
    output = engine_output(TreeEngine, X, [0, 1, 1, 0], (rows, rows), 2)
    np.testing.assert_array_equal(output, [[0, 1, 1, 0]])


@pytest.mark.parametrize(("offset", "step"), [(0, 1e-9), (1e9, 1e-3)])
def test_values_that_scikit_learn_cannot_tell_apart_are_tied(offset, step):
    X, y = offset + step * np.arange(30.0)[:, None], np.arange(30) // 15
    assert_some_seed_agrees(X, y, holdout(30), 2)


def test_ties_between_columns_fall_evenly():
    X, rows = np.array([[0, 0], [1, 1], [0, 1]]), np.arange(3)
    split = rows[:2], rows[2:]
    answers = [engine_output(TreeEngine, X, [0, 1, 0], split, 2, seed) for seed in range(400)]
    assert np.mean(answers) == pytest.approx(0.5, abs=0.08)
