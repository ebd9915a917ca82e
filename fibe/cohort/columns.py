"""The two quick views of a table: its numeric columns as one array, the rest by distinct value."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fibe.arrays import Flags, Floats, Ints, Name, plain
from fibe.cohort.cells import is_gap

FEW_VALUES = 10  # a column with more distinct values than this has "many"
EXACT_INTEGERS = 2**53  # a float holds every integer below this


@dataclass(frozen=True)
class Distinct:
    """A column as its distinct cells, and each row's position among them (-1 for a gap)."""

    cells: list[Any]
    codes: Ints

    @classmethod
    def of(cls, column: pd.Series) -> "Distinct":
        """Take a column apart."""
        try:
            codes, uniques = pd.factorize(column.array)
        except TypeError:  # cells that cannot be hashed, such as lists
            codes, uniques = pd.factorize(column.map(str, na_action="ignore").array)
        cells = np.asarray(uniques, dtype=object)
        present = np.array([not is_gap(cell) for cell in cells], dtype=bool)
        renumbered = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
        return cls(cells[present].tolist(), renumbered[codes])

    @property
    def counts(self) -> Ints:
        """The number of rows that hold each cell."""
        return np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]

    def per_row(self, per_cell: Any, gap: Any = np.nan) -> NDArray[Any]:
        """Spread one value per distinct cell over the rows. Without gaps, the type stays."""
        table = np.append(per_cell, gap) if (self.codes < 0).any() else np.asarray(per_cell)
        return table[self.codes]

    def where(self, chosen: Flags) -> list[Any]:
        """List the cells that are marked."""
        return [self.cells[position] for position in np.flatnonzero(chosen)]

    def thinned(self, n_rows: int) -> "Distinct":
        """Keep about `n_rows` evenly spaced rows, for a quick look at a long column."""
        codes = self.codes[:: max(1, len(self.codes) // n_rows)]
        used, renumbered = np.unique(np.append(codes, -1), return_inverse=True)
        return Distinct([self.cells[code] for code in used[1:]], renumbered[:-1] - 1)


def split_by_type(frame: pd.DataFrame) -> tuple[Floats, dict[int, pd.Series]]:
    """Return an array with a row per column, and by position the columns that are not numeric.

    The array is the caller's to change. Its rows for the other columns are NaN.
    """
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], dtype=bool)
    values = np.full(frame.shape[::-1], np.nan)
    numbers = frame if numeric.all() else frame.iloc[:, numeric]
    values[numeric] = numbers.to_numpy(dtype=np.float64, na_value=np.nan).T
    others = (column for _, column in frame.iloc[:, ~numeric].items())
    return values, dict(zip(np.flatnonzero(~numeric).tolist(), others, strict=True))


def column_names(frame: pd.DataFrame) -> list[Name]:
    """List the column names as plain Python values."""
    return [plain(name) for name in frame.columns.tolist()]


def are_whole(values: Floats) -> Flags:
    """Mark the rows of `values` that hold only integers and gaps."""
    return ~np.asarray((np.floor(values) < values).any(axis=-1))


def as_integers_if_whole(values: Floats) -> Floats | Ints:
    """Return a column as integers, unless it has fractions or gaps."""
    exact = are_whole(values) and (np.abs(values) < EXACT_INTEGERS).all()
    return values.astype(np.int64) if exact else values
