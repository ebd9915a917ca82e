"""Rows of a sheet that are not patients: empty rows, repeated headers, totals and footnotes."""

import re

import numpy as np
import pandas as pd

from fibe.arrays import Flags
from fibe.checks import listing
from fibe.cohort.cells import fold, is_gap
from fibe.cohort.files.header import is_blank
from fibe.cohort.numerals import is_numeral

_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|totale|totaal|sum|summe|gesamt|mean|average|median|sd|min|max):?"
)
_MAX_ROWS_BELOW = 10
_FOOTNOTE_WORDS = 3
_MAX_SUMS = 50


def patient_rows(frame: pd.DataFrame, names: list[str], notes: list[str]) -> Flags:
    """Mark the rows that hold data. What else is left out, but for empty rows, goes in `notes`."""
    kept = ~_empty_rows(frame)
    headers = _repeated_headers(frame, names)
    if headers.any():
        notes.append(f"{headers.sum()} row(s) that repeat the column names were left out.")
    kept &= ~headers
    for row in np.flatnonzero(kept)[:0:-1][:_MAX_ROWS_BELOW]:
        cells = {at: cell for at, cell in frame.iloc[row].dropna().items() if not is_blank(cell)}
        if not cells or not _is_footer(cells, frame.iloc[:row]):
            break
        kept[row] = False
        notes.append(
            f"A row at the bottom ({listing(cells.values(), 3)}) was left out as a total or a note."
        )
    return kept


def _empty_rows(frame: pd.DataFrame) -> Flags:
    text = np.array([dtype.kind == "O" for dtype in frame.dtypes], dtype=bool)
    empty = frame.iloc[:, ~text].isna().to_numpy(dtype=bool).all(axis=1)
    for position in np.flatnonzero(text):
        if not empty.any():
            break
        cells = frame.iloc[empty, position]
        empty[empty] = cells.isna().to_numpy() | np.array([is_gap(cell) for cell in cells.tolist()])
    return empty


def _repeated_headers(frame: pd.DataFrame, names: list[str]) -> Flags:
    """Find the headers that joining several exports leaves among the rows."""
    named = [position for position, name in enumerate(names) if name]
    found = np.full(len(frame), len(named) > 1)
    for position in named:
        if not found.any():
            break
        found &= (frame[position] == names[position]).to_numpy(dtype=bool, na_value=False)
    return found


def _is_footer(cells: dict[int, object], above: pd.DataFrame) -> bool:
    position, first = next(iter(cells.items()))
    if not isinstance(first, str) or is_numeral(first):
        return _holds_sums(cells, above)
    if _SUMMARY.fullmatch(fold(first)):
        only_numbers = all(is_numeral(cell) for cell in list(cells.values())[1:])
        return only_numbers and fold(first) not in map(fold, above[position].unique())
    if len(cells) > 1 or above.shape[1] == 1:
        return _holds_sums(cells, above)
    under_numbers = all(map(is_numeral, above[position].dropna().head(3)))
    return under_numbers or len(first.split()) >= _FOOTNOTE_WORDS or not re.search(r"\w", first)


def _holds_sums(cells: dict[int, object], above: pd.DataFrame) -> bool:
    """Tell whether most of a row's numbers, and at least two, add up the rows above."""
    numbers = [at for at, dtype in enumerate(above.dtypes) if dtype.kind in "if" and at in cells]
    block = above.iloc[:, numbers[:_MAX_SUMS]].to_numpy(dtype=np.float64)
    last = np.array([cells[at] for at in numbers[:_MAX_SUMS]], dtype=np.float64)
    sums = np.isclose(np.nansum(block, axis=0), last) & ((block > 0).sum(axis=0) > 3)
    return bool(sums.sum() > max(1, len(last) / 2))
