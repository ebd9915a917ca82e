"""CSV and TSV files: their text, and what their first rows say about the rest."""

import codecs
import csv
import io
from pathlib import Path

import pandas as pd

from fibe.cohort.cells import is_gap, plain_number
from fibe.cohort.files.body import Body
from fibe.cohort.files.decimals import find_decimal_mark
from fibe.cohort.files.dialect import find_dialect, without_declaration
from fibe.cohort.files.header import GLANCE_COLUMNS, find_header, read_names
from fibe.cohort.files.limits import check_size
from fibe.cohort.files.tidying import ZERO_PADDED, RawTable
from fibe.cohort.identifiers import names_an_identifier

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
        data = without_declaration(data)
        head = dialect.head(data)
        header = find_header([record.cells for record in head], header_row, notes)
        rows = [record.cells for record in head[header.first_data_row :] if any(record.cells)]
        names = _names(head[header.row].cells, rows, notes)
        above = head[header.first_data_row - 1]
        body = Body(data[above.end :].rstrip(b"\n"), dialect, len(names), above.line, notes)
        marks = decimal or find_decimal_mark(rows, dialect.separator)
        return RawTable(body.parse(marks or ".", _text_types(names, rows)), names, marks)
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"It is not a well-formed table ({error}). {_UNCLOSED_QUOTE}") from error


def _as_utf8(raw: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """Return the file's text in UTF-8, with one kind of line end."""
    from bs4 import UnicodeDammit

    expected = encoding or "utf-8"
    # Left to guess, it takes a French table for Chinese wherever a detector is installed.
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
    one_longer = len(cells) > 1 and all(len(row) == len(cells) + 1 for row in rows)
    if one_longer and len({row[0] for row in rows}) == len(rows) and any(row[-1] for row in rows):
        notes.append(
            "Every row has one more value than there are names, so the first was taken for a row "
            "name, as R writes it. If it is the last column that lacks a name, add one."
        )
        cells = ["", *cells]
    return read_names(cells, len(cells))


def _text_types(names: list[str], rows: list[list[str]]) -> dict[int, str]:
    """Choose columns to read as text: ids, for their spelling, and categories, for speed."""
    types = {position: "str" for position, name in enumerate(names) if names_an_identifier(name)}
    for position in range(min(len(names), GLANCE_COLUMNS)):
        cells = {row[position] for row in rows if position < len(row)}
        if any(map(_is_label, cells)):
            types[position] = "category" if 2 * len(cells) < len(rows) else "str"
    return types


def _is_label(cell: str) -> bool:
    is_word = not is_gap(cell) and plain_number(cell.replace(",", ".")) is None
    return is_word or ZERO_PADDED.fullmatch(cell) is not None
