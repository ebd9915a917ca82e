"""What one cell of a table means: a gap, a level of a category, or a date."""

import datetime
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

# "None" and "-" are absent on purpose: both are common answers.
GAP_MARKERS = frozenset(
    {"", "?", ".", "na", "n/a", "n.a.", "nan", "<na>", "null", "unknown", "missing"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!"}
)
TRUTH_VALUES = {"true": 1, "false": 0}
ANSWERS = {**TRUTH_VALUES, "yes": 1, "no": 0}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?"
_YEAR = r"(?:1[89]|2[01])\d\d"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:{_YEAR}[-/.] ?(?:\d\d?|{_MONTH})[-/.] ?{_DAY}\.?"
    rf"|{_DAY}[-/.] ?{_DAY}[-/.] ?(?:{_YEAR}|\d\d)"
    rf"|{_DAY}\.?[-/ ]?{_MONTH}[-/, ]*(?:{_YEAR}|\d\d)"
    rf"|{_MONTH}[-/ ](?:{_DAY}[-/, ]+)?(?:{_YEAR}|\d\d)"
    rf"|{_YEAR}[-/](?:0\d|1[0-2])|(?:0?\d|1[0-2])[-/]{_YEAR}"
    rf"|{_YEAR}年\d\d?月\d\d?日)(?:[t ,:]+{_CLOCK})?"
    r"|(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?"
)


def trim(text: str) -> str:
    """Remove the spaces around a text, and shrink each run of them inside it to one."""
    return " ".join(text.split())


def fold(cell: Any) -> str:
    """Spell a cell so that letter case, spacing and the encoding of letters do not count."""
    return unicodedata.normalize("NFKC", trim(str(cell))).casefold()


def is_gap(cell: Any) -> bool:
    """Tell whether a cell is text that stands for a missing value."""
    return isinstance(cell, str) and cell.strip().casefold() in GAP_MARKERS


def plain_number(cell: Any) -> float | None:
    """Read a number as programs write it, or return None."""
    if isinstance(cell, str) and "_" in cell:  # Python alone reads 1_2 as twelve
        return None
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return None


def level_key(cell: Any) -> str:
    """Name a cell's level, so that 1, 1.0, "1", True and "Yes" are the same one."""
    text = fold(cell).removesuffix(".")
    number = ANSWERS.get(text, plain_number(cell))
    return text if number is None else f"{number + 0.0:.15g}"


def is_date(cell: Any) -> bool:
    """Tell whether a cell is a date or a time of day, in any common spelling."""
    if isinstance(cell, str):
        return _DATE.fullmatch(fold(cell)) is not None
    return isinstance(cell, datetime.date | datetime.time | np.datetime64 | pd.Period)
