import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.tournament import holdout_split

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def test_classes_of_53_and_47_train_42_and_38():
    y = np.array(["ill"] * 53 + ["well"] * 47)
    train, _ = holdout_split(y, random_state=0)
    assert [(y[train] == label).sum() for label in ("ill", "well")] == [42, 38]


@seeded
@given(st.lists(st.integers(2, 40), min_size=1, max_size=4), st.floats(0.01, 0.99))
def test_each_class_trains_its_share_and_is_on_both_sides(counts, test_size):
    y = np.random.default_rng(0).permutation(np.repeat(range(len(counts)), counts))
    train, test = holdout_split(y, test_size, random_state=1)
    expected = [min(max(round((1 - test_size) * count), 1), count - 1) for count in counts]
    assert np.bincount(y[train]).tolist() == expected
    assert test.tolist() == sorted(set(range(len(y))) - set(train))
    assert (np.diff(train) > 0).all()


def test_the_seed_decides_and_the_names_of_classes_do_not():
    y = np.arange(60) % 3
    train = holdout_split(y, random_state=4)[0].tolist()
    assert holdout_split(np.array(list("zax"))[y], random_state=4)[0].tolist() == train
    assert holdout_split(y, random_state=5)[0].tolist() != train


@seeded
@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(2, 12))
def test_groups_stay_whole_with_every_class_on_both_sides(seed, n_classes, n_groups):
    rng = np.random.default_rng(seed)
    y = np.concatenate([np.tile(range(n_classes), 2), rng.integers(n_classes, size=15)])
    groups = np.concatenate([np.repeat([0, 1], n_classes), rng.integers(n_groups, size=15)])
    train, test = holdout_split(y, random_state=seed, groups=groups)
    assert not set(groups[train]) & set(groups[test])
    assert set(y[train]) == set(y[test]) == set(y)
    assert len(train) + len(test) == len(y)


def test_groups_of_uneven_size_approach_the_share():
    rng = np.random.default_rng(0)
    groups = np.repeat(range(300), rng.integers(1, 6, size=300))
    y = (groups % 4 == 0).astype(int)
    train, _ = holdout_split(y, random_state=0, groups=groups)
    np.testing.assert_allclose(np.bincount(y[train]), 0.8 * np.bincount(y), atol=3)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a", "a", "b"], {}, "Class 'b' of y has only one row"),
        ([0, 0, 1, 1], {"groups": [1, 2, 3, 3]}, "Class '1' of y has only one group"),
        ([0, 1, 1, 2, 2, 0], {"groups": [1, 1, 2, 2, 3, 3]}, "No split of these groups"),
        ([0, 0, 1, 1], {"groups": [1, 2]}, "4 rows but groups has 2"),
        ([0, 0, None, 1, 1], {}, "y is missing .* in 1 row"),
        ([], {}, "y is empty"),
        *(([0, 0, 1, 1], {"test_size": size}, "test_size") for size in (0, 1, 20, "0.2")),
    ],
)
def test_bad_input_is_refused(y, options, message):
    with pytest.raises(ValueError, match=message):
        holdout_split(y, **options)
