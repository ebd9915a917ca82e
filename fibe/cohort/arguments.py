"""Turning the tables and columns that users pass into frames and series that line up."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import issparse

from fibe.arrays import Ints, Name
from fibe.checks import listing


def as_frame(table: Any, argument: str, names: Iterable[Name] | None = None) -> pd.DataFrame:
    """A DataFrame whose column names are distinct, and text or integers. Never modifies `table`."""
    if isinstance(table, pd.Series):
        table = table.to_frame()
    frame = table if isinstance(table, pd.DataFrame) else _frame_of_rows(table, argument)
    if frame.empty:
        raise ValueError(f"{argument} is empty: it has {len(frame)} rows by {frame.shape[1]}.")
    labels = list(frame.columns if names is None else names)
    if len(labels) != frame.shape[1]:
        raise ValueError(
            f"columns_names has {len(labels)} names, but {argument} has {frame.shape[1]} "
            "columns. Give one name for each."
        )
    frame = frame.set_axis([plain_name(label) for label in labels], axis="columns")
    check_distinct_names(frame.columns, argument)
    return frame


def plain_name(name: Any) -> Name:
    """A column's name as an int or as text."""
    return int(name) if isinstance(name, Integral) else str(name)


def as_series(values: Any, argument: str) -> pd.Series:
    """One value per row, from a Series, a one-column table, an array or a list."""
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        return values.iloc[:, 0]
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim == 0 or array.size != len(array):
        what = repr(values) if array.ndim == 0 else f"a table of shape {array.shape}"
        raise ValueError(f"{argument} must be one column, with a value per row, not {what}.")
    return pd.Series(array.ravel()).infer_objects()


def check_distinct_names(names: pd.Index, argument: str) -> None:
    if names.has_duplicates:
        repeated = listing(names[names.duplicated()].unique())
        raise ValueError(f"{argument} has duplicate column names: {repeated}. Rename or drop them.")


def check_rows_pair(table: Any, other: Any, argument: str, other_argument: str) -> None:
    """Raise unless the rows of two inputs can safely be paired by position."""
    if len(table) != len(other):
        raise ValueError(
            f"{argument} has {len(table)} rows but {other_argument} has {len(other)}. Rows pair "
            "by position, so their lengths must be equal."
        )
    if not all(isinstance(part, pd.DataFrame | pd.Series) for part in (table, other)):
        return
    if not table.index.equals(other.index) and set(table.index) == set(other.index):
        raise ValueError(
            f"{argument} and {other_argument} hold the same index labels in a different order, "
            f"so it is unclear which rows belong together. To pair them by label, pass "
            f"{other_argument}.loc[{argument}.index]; by position, {other_argument}.to_numpy()."
        )


def group_codes(groups: pd.Series, argument: str = "groups") -> Ints:
    """One integer per group, in order of first appearance."""
    codes = pd.factorize(groups)[0]
    if (codes < 0).any():
        raise ValueError(
            f"{argument} has no value in {(codes < 0).sum()} row(s), the first being row "
            f"{(codes < 0).argmax() + 1}. Fill them in, or remove those rows."
        )
    return codes.astype(np.int64)


def check_numeric(frame: pd.DataFrame, argument: str, *, allow_gaps: bool = False) -> None:
    """Raise, naming the columns, if a frame has text, infinities or gaps."""
    remedy = "Put CohortCleaner() before the selector in a Pipeline."
    text = [
        name
        for name, dtype in frame.dtypes.items()
        if not is_numeric_dtype(dtype) and not is_numeric_dtype(frame[name].infer_objects())
    ]
    if text:
        raise ValueError(f"{argument} has non-numeric columns: {listing(text)}. {remedy}")
    check_finite(frame, argument)
    if not allow_gaps and (gaps := frame.isna().any().to_numpy()).any():
        raise ValueError(
            f"{argument} has missing values (NaN) in {listing(frame.columns[gaps])}. {remedy}"
        )


def check_finite(frame: pd.DataFrame, argument: str) -> None:
    """Raise, naming the columns, if a frame holds an infinity."""
    floats, objects = (
        frame.select_dtypes("floating"),
        frame.loc[:, frame.dtypes == np.dtype(object)],
    )
    infinite = [
        *floats.columns[np.isinf(floats.to_numpy(dtype=float, na_value=np.nan)).any(axis=0)],
        *objects.columns[objects.isin([np.inf, -np.inf]).any().to_numpy(dtype=bool)],
    ]
    if infinite:
        raise ValueError(
            f"{argument} has infinite values in {listing(infinite)}, perhaps from a division by "
            "zero. Correct or blank them."
        )


def _frame_of_rows(table: Any, argument: str) -> pd.DataFrame:
    if issparse(table):
        raise ValueError(f"{argument} is a sparse matrix. Pass {argument}.toarray().")
    rows = np.asarray(table, dtype=object if isinstance(table, list | tuple) else None)
    if rows.ndim != 2:
        raise ValueError(
            f"{argument} must be a table: a DataFrame, a two-dimensional array, or a list of "
            "rows of equal length. To read a file, use read_table(path)."
        )
    return pd.DataFrame(rows, copy=False).infer_objects()
