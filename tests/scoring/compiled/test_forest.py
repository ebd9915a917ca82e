import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from fibe.scoring.compiled.forest import ForestEngine
from tests.scoring.cases import HARD_TABLES, ordinary
from tests.scoring.compiled.tree_oracles import engine_output, holdout


def sklearn_trees(X, y, split, n_classes, n_trees):
    """Each tree's output, of shape (n_trees, n_outputs, n_queries)."""
    train, test = split
    forest = RandomForestClassifier if n_classes else RandomForestRegressor
    trees = forest(n_trees, max_depth=5, random_state=0).fit(X[train], y[train]).estimators_
    if n_classes == 0:
        return np.array([[tree.predict(X[test])] for tree in trees])
    outputs = np.array([tree.predict_proba(X[test]).T for tree in trees])
    return outputs[:, 1:] if n_classes == 2 else outputs


def our_forests(X, y, split, n_classes):
    return np.array([engine_output(ForestEngine, X, y, split, n_classes, s) for s in range(20)])


def assert_same_distribution(X, y, split, n_classes, n_trees=100):
    """Our forests have the mean and the spread of 100 of scikit-learn's trees."""
    trees = sklearn_trees(X, y, split, n_classes, n_trees)
    ours = our_forests(X, y, split, n_classes)
    tree_variance = trees.var(axis=0).mean()
    chance = tree_variance * (1 / n_trees + 1 / (100 * len(ours)))
    assert np.mean((ours.mean(axis=0) - trees.mean(axis=0)) ** 2) <= 4 * chance + 1e-12
    assert ours.var(axis=0, ddof=1).mean() == pytest.approx(tree_variance / 100, rel=0.6)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("table", HARD_TABLES)
def test_forests_differ_from_scikit_learns_by_chance_alone(table, n_classes):
    X, y = HARD_TABLES[table](n_classes)
    assert_same_distribution(X, y, holdout(len(y)), n_classes)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_repeated_rows_are_drawn_separately(n_classes):
    X, y = ordinary(n_classes)
    train, test = holdout(len(y))
    assert_same_distribution(X, y, (np.r_[train, np.tile(train[:20], 4)], test), n_classes)


def test_constant_columns_use_up_tries_but_never_end_a_branch():
    X, y = ordinary(2)
    X = np.column_stack([X[:, [0, 4]], np.ones((len(y), 7))])
    assert_same_distribution(X, y, holdout(len(y)), 2, n_trees=300)


def test_an_absent_class_has_probability_zero():
    X, y = ordinary(4)
    train, test = holdout(len(y))
    split = train[y[train] != 1], test

    ours = our_forests(X, y, split, 4).mean(axis=0)

    assert not ours[1].any()
    expected = sklearn_trees(X, y, split, 3, n_trees=300).mean(axis=0)
    np.testing.assert_allclose(ours[[0, 2, 3]], expected, atol=0.12)  # 4 standard errors at most
