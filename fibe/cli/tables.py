"""The user's file, and the columns of it that they name."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fibe.checks import known_names, listing
from fibe.cohort.cells import fold
from fibe.cohort.reading import read_numbered

_READING_OPTIONS = ("sheet", "header_row", "separator", "decimal", "encoding")


def read_file(path: str | Path, options: Mapping[str, Any]) -> pd.DataFrame:
    return read_numbered(path, **{name: options[name] for name in _READING_OPTIONS})


def spelt_like(name: str | int, columns: Iterable[Any]) -> list[Any]:
    """The column of exactly this name, or else those that differ in case and spacing."""
    known = list(columns)
    return [name] if name in known else [each for each in known if fold(each) == fold(name)]


def find_column(name: str, columns: Sequence[Any], option: str) -> Any:
    found = spelt_like(name, columns)
    if len(found) > 1:
        raise ValueError(f"{option} '{name}' could be {listing(found)}. Type one of them exactly.")
    known_names(found or [name], columns, option)
    return found[0]


def find_columns(values: Iterable[str], columns: Sequence[Any], option: str) -> list[Any]:
    """The columns that some values name. Commas separate names, unless the whole is a name."""
    names = (
        name.strip()
        for value in values
        for name in ([value] if spelt_like(value, columns) else value.split(","))
    )
    return list(dict.fromkeys(find_column(name, columns, option) for name in names if name))


def labelled(table: pd.DataFrame, identifiers: list[Any]) -> pd.DataFrame:
    """The table, indexed by these columns, after its `row` unless they tell all rows apart."""
    labels = table[identifiers].convert_dtypes()  # whole numbers with gaps stay whole
    if not identifiers or labels.duplicated().any():
        labels.insert(0, "row", table.index, allow_duplicates=True)
    levels = [column for _, column in labels.items()]
    return table.set_axis(pd.MultiIndex.from_arrays(levels) if levels[1:] else pd.Index(levels[0]))
