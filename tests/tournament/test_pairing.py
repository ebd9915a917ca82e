"""How the public functions pair the rows of their arguments."""

import numpy as np
import pandas as pd
import pytest

from fibe.tournament import evaluate_subset, holdout_split, mcc

ORDER = np.random.default_rng(0).permutation(40)
Y = pd.Series(np.tile([0, 1], 20), index=ORDER)
X = Y.to_frame("a")
GROUPS = pd.Series(np.arange(40) // 4, index=ORDER)
CALLS = {
    "mcc": (mcc, Y, Y),
    "holdout_split": (lambda y, groups: holdout_split(y, 0.2, 0, groups=groups), Y, GROUPS),
    "training rows": (lambda table, y: evaluate_subset(table, y, X, Y, None, "tree").item(), X, Y),
    "test rows": (lambda table, y: evaluate_subset(X, Y, table, y, None, "tree").item(), X, Y),
}
each_call = pytest.mark.parametrize(("call", "first", "second"), CALLS.values(), ids=CALLS)


@each_call
def test_an_array_pairs_with_shuffled_rows_by_position(call, first, second):
    expected = call(first.to_numpy(), second.to_numpy())

    np.testing.assert_equal(call(first, second.to_numpy()), expected)
    np.testing.assert_equal(call(first.to_numpy(), second), expected)


@each_call
def test_rows_that_were_sorted_apart_are_refused(call, first, second):
    with pytest.raises(ValueError, match="different order"):
        call(first, second.sort_index())
