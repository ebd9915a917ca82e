"""How one kept column becomes numbers. Rules are plain data, learned in `learning`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Name
from fibe.checks import listing
from fibe.cohort.cells import ANSWERS, TRUTH_VALUES, fold, level_key, plain_number
from fibe.cohort.columns import Distinct
from fibe.cohort.numerals import Numerals, read_numerals


class NumberRule(NamedTuple):
    """A column that gives one number per row."""

    fill: float = 0.0
    n_gaps: int = 0
    binary: bool = False  # holds only 0 and 1, so "yes" and "FALSE" have a meaning
    marks: str = ""
    unit: str = ""
    dates: bool = False
    n_bounded: int = 0
    n_unreadable: int = 0

    def read(self, name: Name, column: Distinct) -> Floats:
        """Give each distinct cell its number, or NaN."""
        if self.dates:
            return read_days(name, column)
        numerals = read_numerals(column.cells, self.marks, self.unit)
        refuse_ambiguous(name, column, numerals)
        values = numerals.values
        if self.binary:
            for position in np.flatnonzero(np.isnan(values)):
                values[position] = ANSWERS.get(fold(column.cells[position]), np.nan)
        return values


class CategoryRule(NamedTuple):
    """A column that gives an indicator for each label but the first, which is the reference."""

    labels: list[str]
    levels: dict[str, int]  # from a level's key to its position in `labels`
    spellings: dict[str, str]  # from a level's key to the way the user wrote it
    fill: int
    n_gaps: int

    def read(self, name: Name, column: Distinct) -> Floats:
        """Give each distinct cell the position of its label, or NaN."""
        return np.array([self.levels.get(level_key(cell), np.nan) for cell in column.cells])


Rule = NumberRule | CategoryRule


def read_plain(cells: list[Any]) -> Floats:
    """Read numbers and booleans, and give NaN for all else."""
    numbers = [
        TRUTH_VALUES.get(fold(cell)) if (number := plain_number(cell)) is None else number
        for cell in cells
    ]
    return np.array(numbers, dtype=np.float64)


def read_days(name: Name, column: Distinct) -> Floats:
    """Read durations as days, and dates as days since 1970."""
    cells = pd.Series(column.cells)
    if cells.dtype.kind != "m":
        moments = pd.to_datetime(cells.astype(str), format="ISO8601", errors="coerce", utc=True)
        if moments.isna().any():
            unread = listing(cells[moments.isna()], 3)
            raise ValueError(
                f"Column '{name}' is used as a date, but holds {unread}. "
                "Write its dates as year-month-day, or replace them with a number such as age."
            )
        cells = moments - pd.Timestamp(0, tz="UTC").as_unit("s")
    return (cells / pd.Timedelta(days=1).as_unit("s")).to_numpy(dtype=np.float64)


def refuse_ambiguous(name: Name, column: Distinct, numerals: Numerals) -> None:
    """Raise if a comma in the column could mark either decimals or thousands."""
    if numerals.ambiguous.any():
        raise ValueError(
            f"Column '{name}' holds {listing(column.where(numerals.ambiguous), 3)}, where the "
            "comma could mark decimals or thousands. Write these numbers without a comma, or "
            "read the file with the option decimal set to ',' or '.'."
        )
