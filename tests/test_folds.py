import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold

from fibe.folds import make_nested_splits, make_splits, reseeded
from fibe.task import Classification, Regression


@given(st.integers(0, 1000), st.integers(2, 30), st.integers(2, 7))
def test_default_folds_partition_the_rows_and_keep_groups_whole(seed, n_groups, n_folds):
    rng = np.random.default_rng(seed)
    groups = np.r_[np.arange(n_groups), rng.integers(n_groups, size=40)]
    y = rng.choice(3, size=len(groups), p=[0.8, 0.15, 0.05])
    splits = make_splits(n_folds, Classification((0, 1, 2)), y, groups, seed)
    assert len(splits) == min(n_folds, n_groups)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert len(train) + len(test) == len(y)
        assert not set(groups[train]) & set(groups[test])


@given(st.integers(0, 1000))
def test_patients_with_a_rare_event_are_spread_over_the_folds(seed):
    groups = np.repeat(np.arange(40), np.random.default_rng(seed).integers(1, 6, size=40))
    y = (groups < 5).astype(int)
    splits = make_splits(5, Classification((0, 1)), y, groups, seed)
    assert [len(set(groups[test][y[test] == 1])) for _, test in splits] == [1] * 5


def test_a_splitter_that_divides_a_group_is_refused():
    with pytest.raises(ValueError, match="one group on both sides"):
        make_splits(KFold(3), Regression(), np.arange(12.0), np.arange(12) % 4, 0)


def test_a_deeper_loop_makes_do_with_fewer_groups():
    splits = make_nested_splits(GroupKFold(5), Regression(), np.arange(9.0), np.arange(9) // 3, 0)
    assert sorted(test.tolist() for _, test in splits) == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


def test_a_second_stage_reseeds_a_copy_of_the_splitter():
    cv = KFold(3, shuffle=True, random_state=99)
    assert (reseeded(cv, 1000, 0).random_state, cv.random_state) == (1099, 99)
