"""CSV and TSV files. Python looks at the first rows, and pandas' C parser reads the rest."""

import codecs
import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd

from fibe.checks import listing
from fibe.cohort.cells import GAP_MARKERS
from fibe.cohort.columns import EXACT_INTEGERS, are_whole, split_by_type
from fibe.cohort.files.dialect import Dialect, Record, find_decimal_mark, find_dialect
from fibe.cohort.files.header import find_header, read_names, used_width
from fibe.cohort.files.limits import check_size
from fibe.cohort.files.tidying import ZERO_PADDED, RawTable
from fibe.cohort.identifiers import names_an_identifier

_GAP_SPELLINGS = [case(gap) for gap in GAP_MARKERS for case in (str.lower, str.upper, str.title)]
_CHUNK_BYTES = 1 << 18
_UNCLOSED_QUOTE = "Look for a quotation mark that is opened and never closed."


def read_delimited(
    path: Path,
    notes: list[str],
    *,
    encoding: str | None,
    separator: str | None,
    decimal: str | None,
    header_row: int | None,
) -> RawTable:
    """Read a text table. Doubts are added to `notes`."""
    data = _as_utf8(path.read_bytes(), encoding, notes)
    check_size(rows=data.count(b"\n") - 1)
    try:
        dialect = find_dialect(data, separator)
        head = dialect.head(data)
        header = find_header([record.cells for record in head], header_row, notes)
        rows = [record.cells for record in head[header.first_data_row :] if any(record.cells)]
        names = _names(head[header.row].cells, rows, notes)
        above = head[header.first_data_row - 1]
        body = _Body(data[above.end :], dialect, len(names), above, notes)
        marks = decimal or find_decimal_mark(rows, dialect.separator)
        return RawTable(body.parse(marks or ".", _label_columns(names, rows)), names, marks)
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"It is not a well-formed table ({error}). {_UNCLOSED_QUOTE}") from error


def _as_utf8(raw: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """Return the file's text in UTF-8, with one kind of line end."""
    from bs4 import UnicodeDammit

    expected = encoding or "utf-8"
    decoded = UnicodeDammit(raw, user_encodings=[expected, "windows-1252", "latin-1"])
    used = codecs.lookup(decoded.original_encoding or expected).name
    if used != codecs.lookup(expected).name and not used.startswith("utf"):
        notes.append(
            f"It is not in {expected}, and was read as Western European text ({used}). If letters "
            "look wrong, set the option encoding, for example to 'cp1251' or 'shift_jis'."
        )
    data = (decoded.unicode_markup or "").encode()
    if b"\0" in io.BytesIO(data).readline(1000).rstrip(b"\0\r\n"):
        raise ValueError(
            "It does not look like text. Save it as CSV or .xlsx or, if it is UTF-16 without a "
            "byte-order mark, set the option encoding='utf-16-le'."
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\0", b"")


def _names(cells: list[str], rows: list[list[str]], notes: list[str]) -> list[str]:
    """Name the columns. R leaves the first one out of the header when it holds row names."""
    check_size(columns=len(cells))
    one_longer = all(len(row) == len(cells) + 1 for row in rows)
    if one_longer and len({row[0] for row in rows}) == len(rows) and any(row[-1] for row in rows):
        notes.append(
            "Every row has one more value than there are names, so the first was taken for a row "
            "name, as R writes it. If it is the last column that lacks a name, add one."
        )
        cells = ["", *cells]
    return read_names(cells, len(cells))


def _label_columns(names: list[str], rows: list[list[str]]) -> set[int]:
    """The columns to read as text, since their spelling may matter."""
    padded = {
        position
        for row in rows
        for position, cell in enumerate(row[: len(names)])
        if cell.startswith("0") and ZERO_PADDED.fullmatch(cell)
    }
    return padded | {position for position, name in enumerate(names) if names_an_identifier(name)}


class _Body:
    """The lines below the header, checked to have no more values than there are columns."""

    def __init__(
        self, data: bytes, dialect: Dialect, width: int, above: Record, notes: list[str]
    ) -> None:
        self.data, self.dialect, self.width = data, dialect, width
        if not data or data.isspace():
            raise ValueError("It has column names, but no rows below them.")
        check_size(cells=width * data.count(b"\n"))
        if self._row_widths() != {width}:
            self._even_out(above.line, notes)

    def parse(self, decimal: str, labels: set[int]) -> pd.DataFrame:
        """Read every column, keeping as text those that numbers would not hold exactly."""
        frame = self._read(decimal, dtype=dict.fromkeys(labels, str) or None)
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
        skeleton = self.data.strip(b"\n").translate(None, others).replace(quote * 2, b"")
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
        values, texts = split_by_type(frame)
        whole = are_whole(values) & ~np.isnan(values).all(axis=1)
        whole &= np.array([dtype.kind != "b" for dtype in frame.dtypes])
        if whole.any() and (n_padded := self._count_padded()):
            in_text = (cell for text in texts.values() for cell in text.dropna().tolist())
            if n_padded > sum(bool(ZERO_PADDED.fullmatch(str(cell))) for cell in in_text):
                return np.flatnonzero(whole).tolist()
        integers = np.flatnonzero(whole)
        return integers[(np.abs(values[integers]) >= EXACT_INTEGERS).any(axis=1)].tolist()

    def _count_padded(self) -> int:
        """Count the cells like 007, without a Python step per cell."""
        text = np.frombuffer(b"".join([b"\n", self.data, b"\n\n"]), dtype=np.uint8)
        is_edge, is_digit = np.zeros((2, 256), dtype=bool)
        is_edge[list(f"{self.dialect.separator}{self.dialect.quote}\n ".encode())] = True
        is_digit[list(b"0123456789")] = True
        count = 0
        for start in range(0, len(text), _CHUNK_BYTES):
            zeros = start + np.flatnonzero(text[start : start + _CHUNK_BYTES] == ord("0"))
            zeros = zeros[is_edge[text[zeros - 1]]]
            ends = zeros[is_digit[text[zeros + 1]]]
            for _ in range(20):  # longer runs of digits are never read as integers
                ends = ends + 1
                count += int(is_edge[text[ends]].sum())
                ends = ends[is_digit[text[ends]]]
        return count
