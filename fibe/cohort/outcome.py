"""Tidying a column of labels: an outcome, or the ids of groups."""

from typing import Any

import numpy as np
import pandas as pd

from fibe.cohort.cells import fold, trim
from fibe.cohort.columns import Distinct, as_integers_if_whole
from fibe.cohort.numerals import read_numerals
from fibe.cohort.rules import refuse_ambiguous


def tidy_outcome(series: pd.Series, *, as_numbers: bool = True) -> pd.Series:
    """Trim labels, merge those that differ only in case, and turn gap markers into NaN.

    Parameters
    ----------
    series : Series
        Never modified. One that holds no text is returned as it is.
    as_numbers : bool, default=True
        Whether text becomes numbers when all of it is numbers. With False, "007" and "7"
        stay apart.

    Returns
    -------
    Series
        On the same index. Merged labels take their commonest spelling.
    """
    if series.dtype.kind != "O" or not any(isinstance(cell, str) for cell in series):
        return series
    column = Distinct.of(series)
    only_flags = bool(column.cells) and all(isinstance(cell, bool) for cell in column.cells)
    numbers = _as_numbers(series.name, column) if as_numbers and not only_flags else None
    labels = np.array(_commonest_spellings(column), dtype=object) if numbers is None else numbers
    rows = column.per_row(labels)
    tidy = pd.Series(rows, index=series.index, name=series.name, dtype=rows.dtype)
    if isinstance(series.dtype, pd.CategoricalDtype):
        renamed = dict(zip(column.cells, labels.tolist(), strict=True))
        order = dict.fromkeys(renamed[old] for old in series.cat.categories if old in renamed)
        return tidy.astype(pd.CategoricalDtype(list(order), series.cat.ordered))
    return tidy.astype(series.dtype) if numbers is None else tidy


def _as_numbers(name: Any, column: Distinct) -> Any:
    """Return a number per distinct cell, or None unless each cell is just a number."""
    numerals = read_numerals(column.cells, unit="")
    if (np.isnan(numerals.values) & ~numerals.ambiguous).any() or numerals.bounded.any():
        return None
    refuse_ambiguous("outcome" if name is None else name, column, numerals)
    return as_integers_if_whole(numerals.values)


def _commonest_spellings(column: Distinct) -> list[Any]:
    trimmed = [trim(cell) if isinstance(cell, str) else cell for cell in column.cells]
    sizes: dict[Any, int] = {}
    for cell, count in zip(trimmed, column.counts.tolist(), strict=True):
        sizes[cell] = sizes.get(cell, 0) + count
    commonest: dict[str, Any] = {}
    for cell in sorted(sizes, key=lambda cell: (-sizes[cell], str(cell))):
        commonest.setdefault(fold(cell), cell)
    return [commonest[fold(cell)] for cell in trimmed]
