"""Indexes and small tables as JSON values, with their types."""

from contextlib import suppress
from typing import Any

import pandas as pd
from pandas.api.types import pandas_dtype
from pandas.tseries.frequencies import to_offset


def describe_index(index: pd.Index) -> list[dict[str, Any]]:
    """A column for each level."""
    return [_describe_column(index.get_level_values(level)) for level in range(index.nlevels)]


def restore_index(levels: list[dict[str, Any]]) -> pd.Index:
    columns = [_restore_column(level) for level in levels]
    return columns[0] if len(columns) == 1 else pd.MultiIndex.from_arrays(columns)


def describe_table(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The columns of a table whose rows are only numbered."""
    return [_describe_column(table[name]) for name in table]


def restore_table(columns: list[dict[str, Any]]) -> pd.DataFrame:
    restored = [_restore_column(column) for column in columns]
    return pd.DataFrame({each.name: pd.Series(each, dtype=each.dtype) for each in restored})


def _describe_column(column: pd.Index | pd.Series) -> dict[str, Any]:
    described = {"name": column.name, "dtype": _name_of(column.dtype), "values": column.tolist()}
    if isinstance(column.dtype, pd.CategoricalDtype):
        described["categories"] = _describe_column(column.dtype.categories)
        described["ordered"] = column.dtype.ordered
    if isinstance(column, pd.DatetimeIndex | pd.TimedeltaIndex) and column.freq:
        with suppress(ValueError):  # a calendar of the user's own has no name
            if to_offset(column.freqstr) == column.freq:
                described["frequency"] = column.freqstr
    return described


def _name_of(dtype: Any) -> str:
    """The type's name, if pandas can find it by that."""
    try:
        pandas_dtype(str(dtype))
    except TypeError:
        return "object"
    return str(dtype)


def _restore_column(column: dict[str, Any]) -> pd.Index:
    if "categories" in column:
        dtype = pd.CategoricalDtype(_restore_column(column["categories"]), column["ordered"])
    else:
        dtype = _name_of(column["dtype"])
    index = pd.Index(column["values"], dtype=dtype, name=column["name"], tupleize_cols=False)
    return type(index)(index, freq=column["frequency"]) if "frequency" in column else index
