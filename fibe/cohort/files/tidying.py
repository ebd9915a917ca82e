"""From the cells that a file holds to a table with names, numbers, booleans and text."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fibe.checks import listing
from fibe.cohort.cells import TRUTH_VALUES, fold, trim
from fibe.cohort.columns import EXACT_INTEGERS, Distinct, as_integers_if_whole
from fibe.cohort.files.margins import patient_rows
from fibe.cohort.identifiers import names_an_identifier
from fibe.cohort.learning import holds_numbers
from fibe.cohort.numerals import Numerals, read_numerals, respell
from fibe.cohort.rules import refuse_ambiguous

ZERO_PADDED = re.compile(r"0\d+ *")
_PLAIN_INTEGER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.0+)?")
_GLANCE_ROWS = 1000


class RawTable(NamedTuple):
    """Cells in numbered columns, their names ("" for none), and the decimal mark if known."""

    frame: pd.DataFrame
    names: list[str]
    decimal: str


def tidy_table(table: RawTable, notes: list[str]) -> pd.DataFrame:
    """Leave out what is not data, and give each column its name and type, and number the rows."""
    frame = table.frame
    kept = patient_rows(frame, table.names, notes)
    if not kept.any():
        raise ValueError("It has column names, but no rows below them.")
    if not kept.all():
        frame = _restore_integers(frame[kept].reset_index(drop=True))
    tidied = {
        position: _tidy_column(frame[position], table.names[position], table.decimal, notes)
        for position, dtype in enumerate(frame.dtypes)
        if dtype.kind == "O"
    }
    frame = _replace_columns(frame, tidied).set_axis(np.flatnonzero(kept) + 1)
    used = [at for at, name in enumerate(table.names) if name or frame[at].notna().any()]
    return frame.iloc[:, used].set_axis(_complete([table.names[at] for at in used]), axis=1)


def _complete(names: list[str]) -> list[str]:
    """Name the unnamed columns as pandas does."""
    taken, complete = set(names), []
    for position, name in enumerate(names):
        while not name or (name in taken and not names[position]):
            name = f"{name}.1" if name else f"Unnamed: {position}"
        complete.append(unicodedata.normalize("NFC", name))
    return complete


def _replace_columns(frame: pd.DataFrame, columns: dict[int, Any]) -> pd.DataFrame:
    if not columns:
        return frame
    parts = [frame.drop(columns=list(columns)), pd.DataFrame(columns)]
    return pd.concat(parts, axis=1)[frame.columns]


def _restore_integers(frame: pd.DataFrame) -> pd.DataFrame:
    """Undo the change to floats that an empty row forces on a column of integers."""
    floats = frame.select_dtypes("float").items()
    return _replace_columns(frame, {at: as_integers_if_whole(x.to_numpy()) for at, x in floats})


def _tidy_column(series: pd.Series, name: str, decimal: str, notes: list[str]) -> Any:
    column = Distinct.of(series)
    if not column.cells:
        return np.full(len(series), np.nan)
    cells = [_tidy_cell(cell) for cell in column.cells]
    column = Distinct(cells, column.codes)
    if all(fold(cell) in TRUTH_VALUES for cell in cells):
        cells = [bool(TRUTH_VALUES[fold(cell)]) for cell in cells]
    elif _holds_quantities(column, name, decimal):
        numerals = read_numerals(cells, decimal)
        refuse_ambiguous(name, column, numerals)
        if "," in numerals.marks and decimal != ",":
            commas = listing((cell for cell in cells if "," in str(cell)), 3)
            notes.append(
                f"In column '{name}', {commas} were read as numbers with a decimal comma. "
                "If they are lists of codes, separate the codes with another mark."
            )
        if not (np.isnan(numerals.values).any() or numerals.bounded.any() or numerals.unit):
            return as_integers_if_whole(column.per_row(numerals.values))
        cells = _respelled(cells, numerals)
    return pd.Series(cells, dtype=object).infer_objects().reindex(column.codes).array


def _tidy_cell(cell: Any) -> Any:
    return unicodedata.normalize("NFC", trim(cell)) if isinstance(cell, str) else cell


def _holds_quantities(column: Distinct, name: str, decimal: str) -> bool:
    """Tell whether a column is numeric, and loses nothing of its spelling as numbers."""
    glance = column.thinned(_GLANCE_ROWS)
    if not holds_numbers(glance, read_numerals(glance.cells, decimal)):
        return False
    texts = [cell for cell in column.cells if isinstance(cell, str)]
    if names_an_identifier(name) and not all(map(_PLAIN_INTEGER.fullmatch, texts)):
        return False
    return not any(
        text.isdecimal() and (ZERO_PADDED.fullmatch(text) or float(text) >= EXACT_INTEGERS)
        for text in texts
    )


def _respelled(cells: list[Any], numerals: Numerals) -> list[Any]:
    """Write the numbers of a column that stays text, so that no doubt about commas is left."""
    return [
        respell(cell, value) if isinstance(cell, str) and not np.isnan(value) else cell
        for cell, value in zip(cells, numerals.values.tolist(), strict=True)
    ]
