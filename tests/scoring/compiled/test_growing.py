import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fibe.scoring.compiled.growing import descend, grow, make_tree
from fibe.scoring.compiled.presorted import Sample

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def fitted_means(X, y, responses, weights, depth):
    values = np.ascontiguousarray(X.T, dtype=np.float32)
    subset = np.arange(X.shape[1])
    sample = Sample(values, values.argsort().astype(np.uint32), subset, y, responses, 0)
    tree = make_tree(sample, depth, len(subset))
    grow(tree, sample, subset, weights, len(subset), 0)
    return tree.means[descend(tree, values, 0)]


@seeded
@given(
    seed=st.integers(0, 2**32),
    n_rows=st.integers(1, 80),
    width=st.integers(1, 5),
    depth=st.integers(1, 6),
    decimals=st.sampled_from([0, 1, 6]),
)
def test_a_regression_tree_on_a_bootstrap_is_scikit_learns(seed, n_rows, width, depth, decimals):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n_rows, width)).round(decimals), rng.normal(size=n_rows)
    counts = np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows).astype(float)
    expected = DecisionTreeRegressor(max_depth=depth).fit(X, y, counts).predict(X)

    actual = fitted_means(X, y, y[None], counts, depth)[:, 0]

    # Columns that divide the drawn rows alike may still disagree about the others.
    compared = (counts > 0) | (width == 1)
    np.testing.assert_allclose(actual[compared], expected[compared], atol=1e-9)


@seeded
@given(seed=st.integers(0, 2**32), n_classes=st.integers(3, 6), depth=st.integers(1, 4))
def test_a_weighted_classification_tree_is_scikit_learns(seed, n_classes, depth):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(90, 3)).round(1), np.arange(90.0) % n_classes
    weights = rng.exponential(size=90)
    expected = DecisionTreeClassifier(max_depth=depth).fit(X, y, weights).predict_proba(X)

    actual = fitted_means(X, y, np.eye(n_classes)[:, y.astype(int)].copy(), weights, depth)

    np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_rows_of_vanishing_weight_do_not_attract_the_split():
    X, y = np.arange(40.0)[:, None], (np.arange(40) >= 20).astype(float)
    weights = np.random.default_rng(0).uniform(size=40)
    weights[:3] = weights[-3:] = 1e-17
    flipped = np.where(weights < 1e-16, 1 - y, y)

    actual = fitted_means(X, flipped, flipped[None], weights, depth=1)

    np.testing.assert_allclose(actual[:, 0], y, atol=1e-12)
