import numpy as np
import pandas as pd
import pytest

from fibe.cohort.outcome import tidy_outcome


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["CKD", "ckd\t", "ckd", "None", "?"], ["ckd", "ckd", "ckd", "None", np.nan]),
        (["1", " 0", "1.0"], [1, 0, 1]),
        (["1,5", "NA", 2], [1.5, np.nan, 2]),
        (["<5", ">=5"], ["<5", ">=5"]),
        (["1", "2", "3a"], ["1", "2", "3a"]),
        ([True, False, "?"], [True, False, np.nan]),
        (["?", ""], [np.nan, np.nan]),
    ],
)
def test_labels_are_tidied(given, expected):
    index = range(7, 7 + len(given))
    tidy = tidy_outcome(pd.Series(given, index, name="y"))
    pd.testing.assert_series_equal(tidy, pd.Series(expected, index, name="y"))


@pytest.mark.parametrize(
    "values",
    [
        [0.1, np.nan],
        [True, None],
        pd.array([1, None], dtype="Int8"),
        pd.array(["a", None], dtype="string"),
        pd.Categorical(["low", "high"], ["low", "high"], ordered=True),
    ],
)
def test_tidy_labels_stay_as_given(values):
    pd.testing.assert_series_equal(tidy_outcome(pd.Series(values)), pd.Series(values))


def test_group_ids_keep_their_zeros():
    ids = pd.Series(["007", "7 ", "7"])
    assert tidy_outcome(ids, as_numbers=False).tolist() == ["007", "7", "7"]
