"""Finding the column names among the first rows of a sheet."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fibe.arrays import Flags
from fibe.checks import listing
from fibe.cohort.cells import is_gap, plain_number, trim
from fibe.cohort.numerals import is_numeral

HEAD_ROWS = 100
GLANCE_COLUMNS = 200
_MAX_ROWS_ABOVE = 30

Rows = Sequence[Sequence[Any]]


class Header(NamedTuple):
    """The positions of the row of names and of the first row of data."""

    row: int
    first_data_row: int


def is_blank(cell: Any) -> bool:
    """Tell whether a cell holds nothing but spaces."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def used_width(row: Sequence[Any]) -> int:
    """Count a row's cells up to the last one that is not blank."""
    return next((end for end in range(len(row), 0, -1) if not is_blank(row[end - 1])), 0)


def find_header(rows: Rows, header_row: int | None, notes: list[str]) -> Header:
    """Find the names below any title, and the data below any row of units.

    `header_row` counts from 1, and overrides the search. Doubts are added to `notes`.
    """
    head = _Head(rows)
    if not head.filled.any():
        raise ValueError("It is empty, or starts with many empty rows.")
    if header_row is None:
        row = head.likeliest_header()
        head.refuse_data_as_header(row)
        if (head.filled[:row] > 1).any():
            notes.append(
                f"The column names were taken from row {row + 1}, and the rows above were left "
                "out. If that is wrong, set the option header_row."
            )
    elif (row := header_row - 1) >= len(rows) or not head.filled[row]:
        raise ValueError(f"header_row={header_row} is an empty row, or too far down.")
    if not head.holds_units(row + 1):
        return Header(row, row + 1)
    units = listing((cell for cell in rows[row + 1] if not is_blank(cell)), 3)
    notes.append(f"Row {row + 2} was left out: it holds units or labels ({units}), not data.")
    return Header(row, row + 2)


def read_names(cells: Sequence[Any], width: int) -> list[str]:
    """Tidy the names of `width` columns, with "" for those that have none."""
    names = ["" if cell is None else trim(str(cell)) for cell in cells[:width]]
    names = [name[1:-1].strip() if name[:1] == name[-1:] == "'" else name for name in names]
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise ValueError(
            f"Several columns are named {listing(repeated)}. Give each its own name or, if the "
            "names are in another row, set the option header_row."
        )
    return names + [""] * (width - len(names))


class _Head:
    """Which of the first cells of a sheet hold numbers, and which hold words."""

    def __init__(self, rows: Rows) -> None:
        width = min(GLANCE_COLUMNS, max(map(len, rows), default=0))
        self.cells = np.full((len(rows), width), None, dtype=object)
        for position, row in enumerate(rows):
            self.cells[position, : len(row)] = row[:width]
        present = ~self._marks(is_blank)
        self.filled = present.sum(axis=1)
        self.numbers = self._marks(is_numeral)
        self.words = present & ~self.numbers & ~self._marks(is_gap)

    def likeliest_header(self) -> int:
        """Take the first wide row, unless a wider one below is more clearly a row of names."""
        row = int(np.argmax(2 * self.filled >= self.filled.max()))
        for later in range(row + 1, min(_MAX_ROWS_ABOVE, len(self.filled) - 1)):
            if self.filled[later] > self.filled[:later].max() and self._heads_a_table(later):
                row = later
        return row

    def refuse_data_as_header(self, row: int) -> None:
        numeric = self._numeric_below(row)
        if not self.numbers[row, numeric].any() or self.words[row, numeric].any():
            return
        numbers = self.cells[row, self.numbers[row]]
        steps = np.diff(np.array([plain_number(cell) for cell in numbers], dtype=np.float64))
        if not (len(steps) and (steps == 1).all()):  # 0, 1, 2 or 2019, 2020 are names
            raise ValueError(
                f"Row {row + 1} holds numbers ({listing(numbers, 3)}) where column names belong. "
                f"Add a row of names, or set the option header_row={row + 1} if these are the "
                "names. If the file has one column with decimal commas, set separator=';'."
            )

    def holds_units(self, row: int) -> bool:
        if row >= len(self.filled) or self.numbers[row].any():
            return False
        numeric = self._numeric_below(row)
        like_a_patient = (self._recurring(row) & ~numeric).any()
        return bool(self.words[row, numeric].sum() > 1 and not like_a_patient)

    def _heads_a_table(self, row: int) -> bool:
        if self.words[row].sum() < self.filled[row]:
            return False
        numeric = self._numeric_below(row)
        if numeric.any():
            data_above = self.numbers[:row, numeric].sum(axis=1).max() > 1
            return bool(self.words[row, numeric].any() and not data_above)
        stands_out = self._recurring(row + 1).any() or not self.filled[row - 1]
        return bool(stands_out and not self._recurring(row).any())

    def _recurring(self, row: int) -> Flags:
        """Mark a row's words that come again in their column, as values do and names do not."""
        return self.words[row] & (self.cells[row + 1 :] == self.cells[row]).any(axis=0)

    def _numeric_below(self, row: int) -> Flags:
        return self.numbers[row + 1 :].sum(axis=0) > self.words[row + 1 :].sum(axis=0)

    def _marks(self, test: Any) -> Flags:
        return np.frompyfunc(test, 1, 1)(self.cells).astype(bool)
