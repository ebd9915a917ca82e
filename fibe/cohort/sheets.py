"""Spreadsheets that we write, in which the user's text never becomes a formula."""

import io
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fibe.atomic import write_atomically

_XLSX_SHAPE = (1_048_576, 16_384)
_ILLEGAL_IN_XLSX = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r\n]")


def write_sheet(frame: pd.DataFrame, path: str | os.PathLike[str], index: bool = False) -> None:
    """Write a table atomically, as .xlsx or .csv according to the suffix of `path`.

    Text that begins with =, +, - or @ stays text. In a CSV file it gets a leading apostrophe.
    With `index`, the index becomes the first column.
    """
    writer = {".csv": _csv_bytes, ".xlsx": _xlsx_bytes}.get(Path(path).suffix.lower())
    if writer is None:
        raise ValueError(f"Cannot write '{path}': the name must end in .csv or .xlsx.")
    write_atomically(path, writer(frame.reset_index(allow_duplicates=True) if index else frame))


def _protect(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _STARTS_A_FORMULA.match(cell) else cell


def _csv_bytes(frame: pd.DataFrame) -> bytes:
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            cells = [_protect(_storable(cell)) for cell in safe[position]]
            safe[position] = pd.Series(cells, index=safe.index, dtype=object)
    header = [_protect(_storable(name)) for name in frame.columns]
    text = safe.to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode("utf-8-sig")  # the mark tells Excel the encoding


def _storable(cell: Any) -> Any:
    """Keep numbers and booleans, and make None of a gap and text of all else."""
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return None
    if isinstance(cell, np.number | np.bool_):
        return cell.item()
    return cell if isinstance(cell, int | float) else str(cell).replace("\0", "\ufffd")


def _xlsx_bytes(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) >= _XLSX_SHAPE[0] or frame.shape[1] > _XLSX_SHAPE[1]:
        raise ValueError(
            f"A table of shape {frame.shape} does not fit in .xlsx. Write a .csv file."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def as_cell(value: Any) -> Any:
        value = _storable(value)
        if not isinstance(value, str) and value not in (np.inf, -np.inf):
            return value
        cell = WriteOnlyCell(sheet, _ILLEGAL_IN_XLSX.sub("\ufffd", str(value)))
        cell.data_type = "s"
        return cell

    for row in (frame.columns, *frame.itertuples(index=False, name=None)):
        sheet.append([as_cell(value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
