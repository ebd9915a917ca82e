import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.stats.clustering import design_effect


def clustered(rng, n_lines, groups, alike):
    shared = rng.normal(size=(n_lines, groups.max() + 1))[:, groups]
    return np.sqrt(alike) * shared + np.sqrt(1 - alike) * rng.normal(size=shared.shape)


@pytest.mark.parametrize(("in_columns", "in_outcome"), [(0.8, 0.5), (0.3, 0.9), (0, 0.9), (0.9, 0)])
def test_it_is_the_inflation_of_a_useless_columns_squared_z(in_columns, in_outcome):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(400), rng.integers(1, 12, 400))
    columns, outcomes = (clustered(rng, 300, groups, alike) for alike in (in_columns, in_outcome))
    inflation = ((columns @ outcomes.T) ** 2).mean() / len(groups)
    assert design_effect(columns, outcomes, groups) == pytest.approx(inflation, rel=0.06)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 20), st.integers(1, 9), st.integers(0, 1000))
def test_copies_of_a_row_are_worth_one_row(n_patients, n_copies, seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(n_patients), n_copies))
    lines = 1000 + clustered(rng, 4, groups, alike=1)
    assert design_effect(lines[1:], lines[:1], 7 * groups) == pytest.approx(n_copies)


@pytest.mark.parametrize("groups", [None, np.zeros(6, dtype=int), np.arange(6), np.arange(6) % 2])
def test_without_groups_or_without_variation_each_row_counts(groups):
    assert design_effect(np.ones((2, 6)), np.arange(6.0)[None], groups) == 1
