"""Reading a researcher's own file as a table."""

import os
from pathlib import Path

import pandas as pd

from fibe.checks import one_of, warn_user, whole_number
from fibe.cohort.files.delimited import read_delimited
from fibe.cohort.files.limits import check_size
from fibe.cohort.files.statistical import READERS, read_statistical
from fibe.cohort.files.tidying import tidy_table
from fibe.cohort.files.workbook import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_FORMATS = ".xls .xlsb .ods .numbers .rds .rda .rdata .parquet .json .pdf .docx .zip .gz"


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, SPSS, Stata or SAS file with a row per patient or visit.

    Titles, empty rows and stray spaces are left out, gap markers become NaN, and ids such as
    007 stay text. The options are needed only when a message asks for one.

    Parameters
    ----------
    path : str or path
        The suffix gives the format: .xlsx, .sav, .dta, .sas7bdat, or otherwise text.
    sheet : str, default=None
        The name of the sheet, for a workbook that has several.
    encoding : str, default=None
        For text that is not UTF-8, UTF-16 with a byte-order mark, or Western European.
    separator : str, default=None
        The character between columns, or "tab".
    decimal : {".", ","}, default=None
        The decimal mark. The other of the two then separates thousands.
    header_row : int, default=None
        The row that holds the column names, counting from 1.

    Returns
    -------
    DataFrame

    Raises
    ------
    ValueError
        If the file is absent, ambiguous, damaged, or over 1 GB, 2,000,000 rows, 100,000 columns
        or 200,000,000 cells. The message names the cause and the remedy.

    Warns
    -----
    UserWarning
        For each judgement worth checking, such as a row of totals that was left out.
    """
    table = read_numbered(path, sheet, encoding, separator, decimal, header_row)
    return table.reset_index(drop=True)


def read_numbered(
    path: str | os.PathLike[str],
    sheet: str | None,
    encoding: str | None,
    separator: str | None,
    decimal: str | None,
    header_row: int | None,
) -> pd.DataFrame:
    """As `read_table`, indexed by each row's number from 1, counting those that are left out."""
    file, notes = Path(path).expanduser(), list[str]()
    suffix = file.suffix.lower()
    separator = _checked_separator(separator)
    decimal = None if decimal is None else one_of(decimal, ".,", "decimal")
    header_row = None if header_row is None else whole_number(header_row, "header_row")
    _check_encoding(encoding)
    try:
        _check_file(file, suffix)
        if suffix in _WORKBOOKS:
            raw = read_workbook(file, notes, sheet=sheet, decimal=decimal, header_row=header_row)
        elif suffix in READERS:
            raw = read_statistical(file, notes, encoding=encoding, decimal=decimal)
        else:
            raw = read_delimited(
                file,
                notes,
                encoding=encoding,
                separator=separator,
                decimal=decimal,
                header_row=header_row,
            )
        table = tidy_table(raw, notes)
    except ValueError as error:
        raise ValueError(f"Cannot read '{path}'. {error}") from error
    for note in notes:
        warn_user(f"'{file.name}': {note}")
    return table


def _check_file(file: Path, suffix: str) -> None:
    if not file.is_file():
        raise ValueError("It is not a file." if file.exists() else "There is no such file.")
    if suffix in _OTHER_FORMATS.split():
        raise ValueError(f"{suffix} files are not supported. Save the table as .xlsx or CSV.")
    if not file.stat().st_size:
        raise ValueError("It is empty.")
    check_size(bytes=file.stat().st_size)


def _checked_separator(separator: str | None) -> str | None:
    if separator in ("tab", "\\t"):
        return "\t"
    if separator is None or (isinstance(separator, str) and separator in list("\t !#$%&*,/:;^|~")):
        return separator
    raise ValueError(f"separator must be one mark such as ',' or ';', or 'tab', not {separator!r}.")


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, TypeError) as error:
        raise ValueError(
            f"encoding={encoding!r} is not known. Examples are 'utf-8', 'cp1252' and 'shift_jis'."
        ) from error
