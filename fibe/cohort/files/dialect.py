"""The separator and quote of a text table, judged from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fibe.cohort.files.header import GLANCE_COLUMNS, HEAD_ROWS
from fibe.cohort.files.limits import check_size
from fibe.cohort.numerals import is_numeral

_SEPARATORS = "\t;,|"  # in order of preference
_ANY_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_DECLARED = re.compile(rb'"?sep=([\t -~])"?[\t;, ]*\n', re.IGNORECASE)
_SINGLE_QUOTED = re.compile(rb"^'[^'\n]*' *[\t;,|] *'", re.MULTILINE)
_HEAD_BYTES = 200_000
_MIN_HEAD_ROWS = 10


class Record(NamedTuple):
    """A row's cells, its last line (from 1), and the offset of the byte after it."""

    cells: list[str]
    line: int
    end: int


class Dialect(NamedTuple):
    """How the lines of a text table divide into cells."""

    separator: str
    quote: str

    def records(self, data: bytes) -> Iterator[Record]:
        """Split UTF-8 text into rows, reading no further than is asked for."""
        stream = io.BytesIO(data)
        reader = csv.reader(
            map(bytes.decode, stream),
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
        )
        for cells in reader:
            yield Record(cells, reader.line_num, stream.tell())

    def head(self, data: bytes) -> list[Record]:
        """Return the first rows; fewer of them when they are long."""
        head = []
        for record in self.records(data):
            head.append(record)
            if len(head) >= (_MIN_HEAD_ROWS if record.end > _HEAD_BYTES else HEAD_ROWS):
                break
        return head


def find_dialect(data: bytes, separator: str | None) -> Dialect:
    """Take the separator that is given or declared, or else the one that splits most neatly."""
    quote = "'" if _SINGLE_QUOTED.search(data, 0, _HEAD_BYTES) else '"'
    if separator is None and (declared := _DECLARED.match(data)):
        separator = declared[1].decode()
    candidates = separator or _SEPARATORS
    first_line = io.BytesIO(data).readline()
    check_size(columns=1 + max(first_line.count(mark.encode()) for mark in candidates))
    dialects = [Dialect(mark, quote) for mark in candidates]
    scores = [_neatness(dialect, data) for dialect in dialects]
    if separator is None and not any(scores):
        _refuse_spaces(Dialect(" ", quote), data)
        return Dialect(",", quote)
    return dialects[scores.index(max(scores))]


def without_declaration(data: bytes) -> bytes:
    """Blank a first line such as "sep=;", which tells Excel the separator."""
    declared = _DECLARED.match(data)
    return data[declared.end() - 1 :] if declared else data


def _neatness(dialect: Dialect, data: bytes) -> float:
    """Score equal rows, and cells with no other separator in them. A single column scores 0."""
    try:
        rows = [record.cells for record in dialect.head(data) if "".join(record.cells).strip()]
    except csv.Error:  # a wrong separator makes one endless cell of a wide row
        return 0.0
    widths = Counter(map(len, rows))
    width, n_equal = widths.most_common(1)[0] if rows else (1, 0)
    if width == 1:
        width = max(widths, default=1)
        n_equal = widths[width]
        if width == 1 or n_equal < 2 or len(rows[-1]) == len(rows[0]) == 1:
            return 0.0
    cells = [cell.strip() for row in rows[:20] + rows[-5:] for cell in row[:GLANCE_COLUMNS]]
    n_neat = sum(not _ANY_SEPARATOR.search(cell) or is_numeral(cell) for cell in cells)
    return (len(widths) == 1) / 2 + n_equal / len(rows) + 2 * n_neat / len(cells)


def _refuse_spaces(by_spaces: Dialect, data: bytes) -> None:
    rows = [record.cells for record in by_spaces.head(data)[1:] if record.cells]
    if rows and all(len(row) > 1 and any(map(is_numeral, row[1:])) for row in rows):
        raise ValueError(
            "It has no commas, semicolons or tabs between its columns. If spaces separate them, "
            "set the option separator=' '."
        )
