"""The rows of a text table: checked quickly, then read by pandas' C parser."""

import io
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fibe.arrays import Flags
from fibe.checks import listing
from fibe.cohort.cells import GAP_MARKERS
from fibe.cohort.columns import EXACT_INTEGERS, Distinct, are_whole
from fibe.cohort.files.dialect import Dialect
from fibe.cohort.files.header import HEAD_ROWS, used_width
from fibe.cohort.files.limits import check_size
from fibe.cohort.files.tidying import ZERO_PADDED

_GAP_SPELLINGS = [case(gap) for gap in GAP_MARKERS for case in (str.lower, str.upper, str.title)]
_MAX_DIGITS = 20
_CHUNK_BYTES = 1 << 18


class Body:
    """The lines below the header, checked to have no more values than there are columns."""

    def __init__(
        self, data: bytes, dialect: Dialect, width: int, lines_above: int, notes: list[str]
    ) -> None:
        self.data, self.dialect, self.width = data, dialect, width
        if not data:
            raise ValueError("It has column names, but no rows below them.")
        if self._row_widths() != {width}:
            self._even_out(lines_above, notes)

    def parse(self, decimal: str, types: dict[int, str]) -> pd.DataFrame:
        """Read every column, keeping as text those that numbers would not hold exactly."""
        frame = self._read(decimal, dtype=types or None)
        if doubtful := self._doubtful_integers(frame):
            text = self._read(decimal, dtype=str, usecols=doubtful)
            frame = pd.concat([frame.drop(columns=doubtful), text], axis=1)[frame.columns]
        return frame

    def _read(self, decimal: str, **options: object) -> pd.DataFrame:
        frame = pd.read_csv(
            io.BytesIO(self.data),
            sep=self.dialect.separator,
            quotechar=self.dialect.quote,
            decimal=decimal if decimal != self.dialect.separator else "\x01",
            header=None,
            names=range(self.width),
            index_col=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=_GAP_SPELLINGS,
            low_memory=False,
            **options,
        )
        return frame.copy()  # gathers the columns into one block per type

    def _row_widths(self) -> set[int]:
        """Count the cells of each row from its separators alone, which is quick."""
        separator, quote = self.dialect.separator.encode(), self.dialect.quote.encode()
        others = bytes(set(range(256)) - set(separator + quote + b"\n"))
        skeleton = self.data.translate(None, others).replace(quote * 2, b"")
        check_size(cells=self.width * skeleton.count(b"\n"))
        unquoted = b"".join(skeleton.split(quote)[::2])
        if skeleton.count(quote) % 2:
            return set()
        return {len(row) + 1 for row in set(unquoted.split(b"\n"))}

    def _even_out(self, lines_above: int, notes: list[str]) -> None:
        """Refuse rows with extra values, note short ones, and cut off trailing separators."""
        pieces, short, start, kept_from = [], [], 0, 0
        for cells, line, end in self.dialect.records(self.data):
            if used_width(cells) > self.width:
                raise ValueError(
                    f"Line {lines_above + line} has {used_width(cells)} values, but there are "
                    f"{self.width} columns. Put quotes around any value that contains "
                    f"{self.dialect.separator!r}, or set the option separator or header_row."
                )
            if len(cells) > self.width:
                row = self.data[start:end].rsplit(
                    self.dialect.separator.encode(), len(cells) - self.width
                )
                pieces += [self.data[kept_from:start], row[0], b"\n"]
                kept_from = end
            elif len(cells) < self.width and used_width(cells):
                short.append(lines_above + line)
            start = end
        self.data = b"".join([*pieces, self.data[kept_from:]])
        if short:
            notes.append(
                f"Line(s) {listing(short, 5)} have fewer values than the {self.width} columns. "
                "Their last columns were read as gaps: check that nothing is cut off or shifted."
            )

    def _doubtful_integers(self, frame: pd.DataFrame) -> list[int]:
        """List the integer columns that may have lost leading zeros or last digits."""
        numeric = frame.select_dtypes("number")
        first_rows = numeric.head(HEAD_ROWS).to_numpy(dtype=np.float64).T
        values = numeric.loc[:, are_whole(first_rows)]
        if values.empty:
            return []
        if (n_padded := self._count_padded()) and n_padded > _count_padded_text(frame):
            return values.columns.tolist()
        return values.columns[np.fmax(values.max(), -values.min()) >= EXACT_INTEGERS].tolist()

    def _count_padded(self) -> int:
        """Count the cells like 007, without a Python step per cell."""
        text = np.frombuffer(b"".join([b"\n", self.data, b"\n"]), dtype=np.uint8)
        edges = f"{self.dialect.separator}{self.dialect.quote}\n ".encode()
        count = 0
        for start in range(0, len(text), _CHUNK_BYTES):
            chunk = text[start : start + _CHUNK_BYTES + 2]
            zeros = (chunk[1:-1] == ord("0")) & _are_digits(chunk[2:])
            ends = start + 1 + np.flatnonzero(zeros & _are_among(chunk[:-2], edges))
            for _ in range(_MAX_DIGITS if len(ends) else 0):
                count += int(_are_among(text[ends + 1], edges).sum())
                ends = ends[_are_digits(text[ends + 1])] + 1
        return count


def _are_digits(text: NDArray[np.uint8]) -> Flags:
    return (text >= ord("0")) & (text <= ord("9"))


def _are_among(text: NDArray[np.uint8], marks: bytes) -> Flags:
    return reduce(np.logical_or, (text == mark for mark in marks))


def _count_padded_text(frame: pd.DataFrame) -> int:
    columns = (Distinct.of(series) for _, series in frame.select_dtypes(exclude="number").items())
    return sum(
        count
        for column in columns
        for cell, count in zip(column.cells, column.counts.tolist(), strict=True)
        if ZERO_PADDED.fullmatch(str(cell))
    )
