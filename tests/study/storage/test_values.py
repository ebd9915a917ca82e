import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.study.storage.frames import describe_index, restore_index
from fibe.study.storage.values import from_json, to_json
from tests.study.storage.studies import assert_same

LEAVES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.dates(), st.binary()
)
KEYS = st.one_of(st.text(), st.integers(), st.sampled_from(["$type", "value"]))
VALUES = st.recursive(
    LEAVES, lambda x: st.lists(x) | st.tuples(x, x) | st.dictionaries(KEYS, x), max_leaves=8
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(VALUES)
def test_any_value_returns_from_strict_json(value):
    json.loads(to_json(value), parse_constant=pytest.fail)
    assert_same(value, from_json(to_json(value)))


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["007", "=1+1", None]),
        pd.Index([1, "1", 2.5, np.nan, (1, 2)], dtype=object, name=3),
        pd.Index([2**63, 1], dtype="uint64"),
        pd.Index([1, None], dtype="Int64"),
        pd.Index([datetime.date(2020, 1, 2), Decimal("1.10")]),
        pd.date_range("2020-03-28", periods=3, tz="Europe/Paris", name="day"),
        pd.DatetimeIndex(["2020-01-01 00:00:00.000000001", None]),
        pd.to_timedelta([1, 2], unit="D"),
        pd.period_range("2020-01", periods=2, freq="M"),
        pd.interval_range(0, 2),
        pd.CategoricalIndex(["b", None], categories=["z", "b"], ordered=True),
        pd.MultiIndex.from_product(
            [["a", "b"], pd.to_datetime(["2020-01-01"])], names=["id", None]
        ),
    ],
    ids=lambda index: str(index.dtype),
)
def test_an_index_keeps_its_type(index):
    restored = restore_index(from_json(to_json(describe_index(index))))
    pd.testing.assert_index_equal(restored, index, exact=True)
