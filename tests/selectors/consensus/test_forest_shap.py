import numpy as np
import pytest
import shap
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fibe.selectors.consensus.forest_shap import forest_shap_values


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (RandomForestClassifier(4), 2),
        (RandomForestClassifier(4, class_weight="balanced"), 4),
        (RandomForestRegressor(4, max_leaf_nodes=20), 0),
        (ExtraTreesRegressor(3), 0),
        (DecisionTreeClassifier(max_depth=1), 3),
        (DecisionTreeRegressor(), 0),
    ],
    ids=str,
)
def test_values_match_the_shap_package(model, n_classes, gaps):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(260, 7))
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=len(X))
    y = np.digitize(y, [0, 1, 2][: n_classes - 1]) if n_classes else y
    X[rng.random(X.shape) < gaps] = np.nan
    fitted = clone(model).set_params(random_state=0).fit(X[:200], y[:200])
    expected = np.atleast_3d(shap.TreeExplainer(fitted).shap_values(X[150:]))

    actual = forest_shap_values(fitted, X[150:])

    np.testing.assert_allclose(actual, expected[..., 1:] if n_classes == 2 else expected, atol=1e-9)


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(1, 150))
def test_values_add_up_to_the_prediction(seed, n_columns, n_rows):
    rng = np.random.default_rng(seed)
    X, y = (rng.random((n_rows, n_columns)) < 0.05) * 1.0, rng.normal(size=n_rows)  # deep trees
    tree = DecisionTreeRegressor(random_state=0).fit(X, y)

    totals = forest_shap_values(tree, X).sum(axis=(1, 2))

    np.testing.assert_allclose(totals, tree.predict(X) - y.mean(), atol=1e-9)
