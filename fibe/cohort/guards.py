"""Columns that would flatter a score: row numbers, repeated patients and copies of the outcome."""

import numpy as np
import pandas as pd

from fibe.arrays import Flags, Floats, Name
from fibe.cohort.association import level_scores, predict_almost_perfectly, sample_rows
from fibe.cohort.cells import fold, level_key
from fibe.cohort.columns import FEW_VALUES, Distinct, are_whole, column_names, split_by_type
from fibe.cohort.identifiers import (
    is_identifier,
    names_a_patient,
    names_a_row,
    names_an_identifier,
)
from fibe.cohort.learning import holds_dates, holds_numbers
from fibe.cohort.numerals import read_numerals

_MIN_COUNTER_ROWS = 8
_MIN_SHUFFLED_ROWS = 20  # in fewer rows, a score can take each value once by chance
_GLANCE_ROWS = 200
_MAX_LABEL_WORDS = 3


def row_number_columns(frame: pd.DataFrame) -> list[Name]:
    """Name the columns of distinct integers that are consecutive, or rise as a counter does."""
    if len(frame) < _MIN_COUNTER_ROWS:
        return []
    names, values = column_names(frame), _as_numbers(frame)[0]
    whole = np.flatnonzero(np.isfinite(values).all(axis=1) & are_whole(values))
    steps = np.diff(np.sort(values[whole], axis=1), axis=1)
    distinct = whole[(steps > 0).all(axis=1)]
    return [names[position] for position in distinct if _counts(names[position], values[position])]


def repeated_identifiers(frame: pd.DataFrame) -> list[Name]:
    """Name the columns with an identifier's name and many discrete values, some repeated."""
    return [
        name
        for name, sizes in _named_identifiers(frame).items()
        if is_identifier(name, len(sizes)) and max(sizes) > 1
    ]


def looks_like_identifier(frame: pd.DataFrame) -> list[Name]:
    """Name the columns that identify rows or patients, in the table's order."""
    found = set(row_number_columns(frame))
    for name, sizes in _named_identifiers(frame).items():
        if names_a_patient(name) or len(sizes) > FEW_VALUES or len(sizes) == len(frame):
            found.add(name)
    names = column_names(frame)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O" and _labels_each_row(Distinct.of(frame.iloc[:, position])):
            found.add(names[position])
    return [name for name in names if name in found]


def near_perfect_predictors(frame: pd.DataFrame, y: Floats, n_classes: int) -> list[Name]:
    """Name the columns that alone predict the outcome almost perfectly, and not by chance.

    Parameters
    ----------
    frame : DataFrame
        Raw features. A column also counts when its gaps alone give the class away.
    y : ndarray of shape (n_rows,)
        A continuous outcome, or class codes from 0.
    n_classes : int
        0 for regression.
    """
    rows = sample_rows(np.asarray(y), n_classes)
    y = np.asarray(y, dtype=np.float64)[rows]
    values, texts = _as_numbers(frame.iloc[rows])
    gaps = np.isnan(values)
    n_parameters = np.ones(len(values))
    for position, column in texts.items():
        gaps[position] = column.codes < 0
        keys = np.unique([level_key(cell) for cell in column.cells], return_inverse=True)[1]
        levels = column.per_row(keys, gap=-1).astype(np.int64)
        values[position], n_parameters[position] = level_scores(levels, y, n_classes)
    found = predict_almost_perfectly(values, y, n_classes, n_parameters)
    if n_classes:
        gappy = gaps.any(axis=1)
        patterns = gaps[gappy].astype(np.float64)
        found[gappy] |= predict_almost_perfectly(patterns, y, n_classes, np.ones(len(patterns)))
    return _marked(frame, found)


def _marked(frame: pd.DataFrame, chosen: Flags) -> list[Name]:
    return [name for name, mark in zip(column_names(frame), chosen, strict=True) if mark]


def _as_numbers(frame: pd.DataFrame) -> tuple[Floats, dict[int, Distinct]]:
    """Return a row of numbers per column, and by position the columns that hold no numbers."""
    values, others = split_by_type(frame)
    texts = {}
    for position, series in others.items():
        column = Distinct.of(series)
        if _is_numeric(column):
            values[position] = column.per_row(read_numerals(column.cells).values)
        else:
            texts[position] = column
    return values, texts


def _is_numeric(column: Distinct) -> bool:
    glance = column.thinned(_GLANCE_ROWS)
    return holds_numbers(glance, read_numerals(glance.cells))


def _counts(name: Name, integers: Floats) -> bool:
    """Tell whether distinct integers are a counter."""
    n_rows, steps = len(integers), np.diff(integers)
    if names_a_row(name):
        return True
    if np.ptp(integers) == n_rows - 1:
        in_order = (np.abs(steps) == 1).all()
        return bool(in_order or n_rows >= _MIN_SHUFFLED_ROWS or names_an_identifier(name))
    # A sorted measurement with steps this small would have tied somewhere.
    dense = np.median(steps) <= max(2, n_rows / 6)
    return bool((steps > 0).all() and (dense or names_an_identifier(name)))


def _named_identifiers(frame: pd.DataFrame) -> dict[Name, list[int]]:
    """For each discrete column with an identifier's name, count the rows of each value."""
    sizes = {}
    for position, name in enumerate(column_names(frame)):
        if names_an_identifier(name):
            column = Distinct.of(frame.iloc[:, position])
            if not any(isinstance(cell, float) and cell % 1 for cell in column.cells):
                keys = [fold(cell) for cell in column.cells]
                sizes[name] = pd.Series(column.counts).groupby(keys).sum().tolist() if keys else []
    return sizes


def _labels_each_row(column: Distinct) -> bool:
    """Tell whether a column holds a different short text in every row."""
    if len(column.cells) < max(len(column.codes), FEW_VALUES) or holds_dates(column):
        return False
    texts = [str(cell) for cell in column.thinned(_GLANCE_ROWS).cells]
    if _is_numeric(column):
        return any(text.isdigit() and text != str(int(text)) for text in texts)  # such as 007
    return all(len(text.split()) <= _MAX_LABEL_WORDS for text in texts)
