"""The decimal mark of a whole file, judged from its first rows."""

import re
from itertools import zip_longest

from fibe.checks import listing
from fibe.cohort.files.header import GLANCE_COLUMNS, Rows
from fibe.cohort.numerals import decimal_marks

_POINT_AND_THREE_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")


def find_decimal_mark(rows: Rows, separator: str = ",") -> str:
    """Return the decimal mark that the rows' text shows, or "" if each column must show its own.

    Raises if a column such as 1.234, 5.678 may hold thousands.
    """
    columns = [
        list(dict.fromkeys(cell.strip() for cell in column if isinstance(cell, str)))
        for column in zip_longest(*(row[:GLANCE_COLUMNS] for row in rows))
    ]
    own_marks = [decimal_marks(column) for column in columns]
    marks = set("".join(own_marks))
    # Where commas also separate, "1,2" may be a list of codes, and proves nothing of the rest.
    if len(marks) == 1 and separator not in marks:
        return marks.pop()
    doubtful = [
        cell
        for column, own in zip(columns, own_marks, strict=True)
        for cell in column
        if "." not in own and _POINT_AND_THREE_DIGITS.fullmatch(cell)
    ]
    if doubtful and (marks or separator == ";"):
        raise ValueError(
            f"In {listing(doubtful, 3)} the point could mark decimals or thousands. "
            "Set the option decimal to '.' or ','."
        )
    return ""
