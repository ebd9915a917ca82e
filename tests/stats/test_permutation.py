from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fibe.stats.permutation import p_value, permutation_scheme

PERMUTED = np.array([0.50, 0.80, 0.85, 0.60, 0.55, 0.45, 0.70, 0.65, 0.50])


def test_p_value_matches_worked_example_for_scores_and_for_losses():
    assert p_value(0.80, PERMUTED) == pytest.approx(0.3)
    assert p_value(0.20, 1 - PERMUTED, greater_is_better=False) == pytest.approx(0.3)


def test_rounding_and_failed_runs_never_lower_the_p_value():
    assert p_value(0.1 + 0.2, [0.3, np.nan, 0.1]) == 0.75
    assert np.isnan(p_value(np.nan, PERMUTED))


@pytest.mark.parametrize(
    ("y", "groups", "name", "n_movable", "arrangements"),
    [
        ("aab", None, "among rows", 3, {"aab", "aba", "baa"}),
        ("aab", "xyz", "among rows", 3, {"aab", "aba", "baa"}),
        ("abaa", "xyxz", "among groups", 4, {"abaa", "baba", "aaab"}),
        ("aabbaa", "xyxyzz", "within groups", 4, {"aabbaa", "baabaa", "abbaaa", "bbaaaa"}),
    ],
)
def test_every_allowed_arrangement_is_equally_likely(y, groups, name, n_movable, arrangements):
    y, rng = np.array(list(y)), np.random.default_rng(0)
    scheme = permutation_scheme(y, groups and list(groups))

    seen = Counter("".join(y[scheme.order(rng)]) for _ in range(1200))

    assert (scheme.name, scheme.n_movable) == (name, n_movable)
    assert ("beyond the group" in scheme.null_hypothesis) == (name == "within groups")
    assert seen == pytest.approx(dict.fromkeys(arrangements, 1200 / len(arrangements)), rel=0.15)


@pytest.mark.parametrize("groups", [None, [1, 1, 2]])
def test_a_constant_outcome_is_refused(groups):
    with pytest.raises(ValueError, match="nothing to shuffle"):
        permutation_scheme([1, 1, 1], groups)


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5)), min_size=2, max_size=12))
def test_a_shuffle_keeps_the_groups_sets_of_outcomes(rows):
    y, groups = np.array(rows).T
    assume(np.ptp(y) > 0)

    def by_group(outcomes):
        return Counter(frozenset(outcomes[groups == group]) for group in set(groups))

    assert by_group(y[permutation_scheme(y, groups).order(np.random.default_rng(0))]) == by_group(y)
