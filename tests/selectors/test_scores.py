import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from fibe.selectors.columns import quantile_bins
from fibe.selectors.moments import moments_of
from fibe.selectors.scores import gini_gain, information_gain, pearson, spearman
from tests.selectors import filter_cases as cases

quick = settings(derandomize=True, deadline=None, database=None, max_examples=20)
tables = st.builds(cases.awkward_table, st.integers(0, 1000), st.integers(3, 60))
forms = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


@pytest.mark.parametrize(
    ("values", "n_bins", "expected"),
    [(cases.COUNTING, 4, [0, 0, 1, 1, 2, 2, 3, 3]), (cases.CEILING, 2, cases.AT_CEILING)],
)
def test_worked_bins(values, n_bins, expected):
    _, levels, counts = np.unique(values.ravel(), return_inverse=True, return_counts=True)
    assert quantile_bins(counts, n_bins)[levels].tolist() == expected


@forms
@quick
@given(table=tables, n_bins=st.none() | st.integers(2, 12))
def test_gains_match_their_definitions(form, table, n_bins):
    X, y = table
    gini, information = gini_gain(form(X), y, n_bins), information_gain(form(X), y, n_bins)
    np.testing.assert_allclose(gini, cases.expected_gini(X, y, n_bins), atol=1e-12)
    np.testing.assert_allclose(information, cases.expected_information(X, y, n_bins), atol=1e-12)
    assert min(gini.min(), information.min()) >= 0


@forms
@quick
@given(table=tables, continuous=st.booleans())
def test_correlations_match_scipy(form, table, continuous):
    X, classes = table
    y = X[:, 0] ** 2 if continuous else classes.astype(float)
    np.testing.assert_allclose(pearson(form(X), y), cases.expected_pearson(X, y), atol=1e-8)
    np.testing.assert_allclose(spearman(form(X), y), cases.expected_spearman(X, y), atol=1e-12)


@quick
@given(table=tables, cut=st.integers(1, 2))
def test_pooled_moments_describe_all_the_rows(table, cut):
    X, y = table[0], table[1].astype(float)
    pooled = moments_of(X[:cut], y[:cut]) + moments_of(sparse.csr_array(X[cut:]), y[cut:])
    np.testing.assert_allclose(pooled.correlations(), cases.expected_pearson(X, y), atol=1e-8)
    np.testing.assert_array_equal(pooled.magnitudes(), abs(X).max(axis=0))


def test_pearson_on_a_table_that_takes_several_steps():
    X, y = cases.awkward_table(0, 50_000)
    np.testing.assert_allclose(pearson(X, y), cases.expected_pearson(X, y), atol=1e-8)
