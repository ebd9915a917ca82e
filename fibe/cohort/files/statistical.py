"""Files of SPSS, Stata and SAS."""

from pathlib import Path
from typing import Any

import pandas as pd

from fibe.checks import listing
from fibe.cohort.files.limits import check_size
from fibe.cohort.files.tidying import RawTable

READERS = {".sav": "read_sav", ".dta": "read_dta", ".sas7bdat": "read_sas7bdat"}


def read_statistical(
    path: Path, notes: list[str], *, encoding: str | None, decimal: str | None
) -> RawTable:
    """Read a file with its value labels. Doubts are added to `notes`."""
    try:
        import pyreadstat
    except ImportError as error:
        raise ValueError(
            "This format needs the stats-files extra: pip install pyreadstat"
        ) from error

    read = getattr(pyreadstat, READERS[path.suffix.lower()])
    try:
        described = read(str(path), metadataonly=True, encoding=encoding)[1]
        n_rows, n_columns = described.number_rows or 0, described.number_columns
        check_size(rows=n_rows, columns=n_columns, cells=n_rows * n_columns)
        frame, described = read(str(path), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(
            f"It is damaged, is not a {path.suffix} file, or needs the option encoding ({error})."
        ) from error
    for name, labels in described.variable_value_labels.items():
        frame[name] = _labelled(frame[name], labels, notes)
    names = frame.columns.tolist()
    return RawTable(frame.set_axis(range(len(names)), axis=1), names, decimal or "")


def _labelled(column: pd.Series, labels: dict[Any, str], notes: list[str]) -> pd.Series:
    """Replace codes by their labels if all have one. Otherwise the column is a measurement."""
    values = column.dropna().unique().tolist()
    used = [f"{value} = {labels[value]}" for value in values if value in labels]
    if len(used) == len(values):
        return column.map(labels)
    if used:
        notes.append(
            f"Column '{column.name}' keeps its codes, since only some have labels "
            f"({listing(used, 3)}). If one stands for a gap, declare it as missing."
        )
    return column
