"""Excel workbooks."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import pandas as pd

from fibe.checks import listing, one_of
from fibe.cohort.files.decimals import find_decimal_mark
from fibe.cohort.files.header import HEAD_ROWS, find_header, is_blank, read_names, used_width
from fibe.cohort.files.limits import check_size
from fibe.cohort.files.tidying import RawTable

_ZEROS_FORMAT = re.compile("00+")


def read_workbook(
    path: Path, notes: list[str], *, sheet: str | None, decimal: str | None, header_row: int | None
) -> RawTable:
    """Read one sheet of an .xlsx file. Doubts are added to `notes`."""
    with _open(path, formulas=False) as book:
        title = _choose_sheet(book, sheet)
        rows = _read_rows(book[title])
    header = find_header(rows[:HEAD_ROWS], header_row, notes)
    width = max(map(len, rows[header.row :]))
    check_size(cells=width * len(rows))
    names = read_names(rows[header.row], width)
    body = [row + [None] * (width - len(row)) for row in rows[header.first_data_row :]]
    frame = pd.DataFrame(body, columns=range(width), dtype=object)
    if empty := [at for at, blank in enumerate(frame.isna().all()) if blank and names[at]]:
        _refuse_uncomputed(path, title, {position: names[position] for position in empty})
    marks = decimal or find_decimal_mark(rows[header.first_data_row : HEAD_ROWS])
    return RawTable(frame.infer_objects(), names, marks)


@contextmanager
def _open(path: Path, formulas: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            check_size(bytes=sum(member.file_size for member in archive.infolist()))
        with closing(load_workbook(path, read_only=True, data_only=not formulas)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
            yield book
    except (BadZipFile, KeyError, ParseError, ZlibError) as error:
        raise ValueError(
            "It is damaged, protected by a password, or not an Excel workbook. "
            "Open it and save it again as .xlsx or CSV."
        ) from error


def _choose_sheet(book: Any, wanted: str | None) -> str:
    if wanted is not None:
        return one_of(wanted, [sheet.title for sheet in book.worksheets], "sheet")
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    ranks = {sheet.title: _table_rank(sheet) for sheet in visible}
    titles = [title for title, rank in ranks.items() if rank == max(1, *ranks.values())]
    if not titles:
        raise ValueError("It is empty.")
    if len(titles) > 1:
        raise ValueError(f"It has the sheets {listing(titles)}. Choose one with the option sheet.")
    return titles[0]


def _table_rank(sheet: Any) -> int:
    """Give 0 to an empty sheet, 1 to one with just lines of notes, and 2 to a table."""
    filled = [sum(not is_blank(cell) for cell in row) for row in islice(sheet.values, HEAD_ROWS)]
    return any(filled) + (sum(count > 1 for count in filled) > 1)


def _read_rows(sheet: Any) -> list[list[Any]]:
    rows, n_cells = [], 0
    for cells in sheet.iter_rows():
        row = [_shown_value(cell) for cell in cells]
        rows.append(row[: used_width(row)])
        n_cells += len(row)
        check_size(rows=len(rows) - 1, cells=n_cells)
    return rows


def _shown_value(cell: Any) -> Any:
    """Return a cell's value, with the leading zeros that its format displays."""
    value = cell.value
    if type(value) is int and _ZEROS_FORMAT.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value


def _refuse_uncomputed(path: Path, title: str, empty: dict[int, str]) -> None:
    """Raise if columns only seem empty, because their formulas were never calculated."""
    with _open(path, formulas=True) as book:
        found = {
            empty[position]
            for cells in islice(book[title].iter_rows(), HEAD_ROWS)
            for position, cell in enumerate(cells)
            if position in empty and cell.data_type == "f"
        }
    if found:
        raise ValueError(
            f"The formulas in {listing(sorted(found))} have no saved results. Open the workbook "
            "in a spreadsheet program and save it again, or delete these columns."
        )
