"""Numbers written as text: decimal commas, thousands, detection limits and units."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fibe.arrays import Flags, Floats
from fibe.cohort.cells import plain_number, trim

_TYPOGRAPHY = str.maketrans("−’．，＜＞％", "-'.,<>%")
_DIGITS = r"[+-]?[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][+-]?\d+)?"
_NUMERAL = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? ?(?P<digits>{_DIGITS})"
    r"(?: ?(?P<percent>%)| (?P<unit>[^\W\d]\S*))?"
)
_WITH_DECIMAL_MARK = {
    decimal: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+)(?:[{decimal}]\d+)?(?:[eE][+-]?\d+)?"
    )
    for decimal, other in (".,", ",.")
}


class _Numeral(NamedTuple):
    readings: dict[str, float]  # by the decimal mark that is assumed
    bounded: bool
    unit: str


@dataclass(frozen=True)
class Numerals:
    """Cells read as numbers.

    Attributes
    ----------
    values : ndarray of shape (n_cells,)
        NaN for a cell that is not one certain, finite number.
    bounded, ambiguous : ndarray of shape (n_cells,)
        True for a cell such as "<0.1", and for one such as "1,234" that nothing settles.
    marks : str
        The decimal marks that the column is known to use.
    unit : str
        What follows the numbers, such as "%" or "mg".
    """

    values: Floats
    bounded: Flags
    ambiguous: Flags
    marks: str
    unit: str


def read_numerals(cells: list[Any], marks: str = "", unit: str | None = None) -> Numerals:
    """Read the distinct cells of one column, which settle each other's decimal mark.

    `marks` are decimal marks known beforehand. `unit` is the only unit to accept; None accepts
    the column's own, if it has just one.
    """
    values = np.array([plain_number(cell) for cell in cells], dtype=np.float64)
    numerals = _parse_unusual(cells, values, "," in marks)
    known = set(marks) | _certain_marks(numerals.values())
    plain = np.delete(values, list(numerals))
    if (np.floor(plain) < plain).any():
        known.add(".")
    if unit is None:
        units = {numeral.unit for numeral in numerals.values()} - {""}
        unit = units.pop() if len(units) == 1 else ""
    bounded, ambiguous = np.zeros((2, len(cells)), dtype=bool)
    for position, numeral in numerals.items():
        if numeral.unit in ("", unit):
            values[position] = _choose(numeral.readings, known)
            bounded[position] = numeral.bounded
            ambiguous[position] = np.isnan(values[position])
    values[np.isinf(values)] = np.nan
    return Numerals(values, bounded, ambiguous, "".join(sorted(known)), unit)


def decimal_marks(texts: Iterable[str]) -> str:
    """Return the decimal marks of the numbers that can be read in only one way."""
    numerals = map(_parse, {re.sub(r"\B0|[1-9]", "1", text) for text in texts})  # one per shape
    return "".join(sorted(_certain_marks(numeral for numeral in numerals if numeral)))


def is_numeral(cell: Any) -> bool:
    """Tell whether a cell is a number, in any spelling."""
    return plain_number(cell) is not None or (isinstance(cell, str) and _parse(cell) is not None)


def respell(text: str, value: float) -> str:
    """Write a numeral's value as programs do, keeping its bound and unit."""
    return re.sub(_DIGITS, f"{value:.15g}", _normalise(text), count=1)


def _certain_marks(numerals: Iterable[_Numeral]) -> set[str]:
    return {mark for numeral in numerals if len(numeral.readings) == 1 for mark in numeral.readings}


def _parse_unusual(cells: list[Any], plain: Floats, commas: bool) -> dict[int, _Numeral]:
    """Parse the text that is no plain number. Beside commas, even "1.234" is not plain."""
    unusual = np.flatnonzero(np.isnan(plain)).tolist()
    if commas or any("," in str(cells[position]) for position in unusual):
        unusual = list(range(len(cells)))
    parsed = {at: _parse(cells[at]) for at in unusual if isinstance(cells[at], str)}
    return {position: numeral for position, numeral in parsed.items() if numeral}


def _normalise(text: str) -> str:
    return trim(text).translate(_TYPOGRAPHY)


def _parse(text: str) -> _Numeral | None:
    match = _NUMERAL.fullmatch(_normalise(text))
    if match is None:
        return None
    digits = match["digits"]
    readings = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", digits).replace(",", "."))
        for mark, pattern in _WITH_DECIMAL_MARK.items()
        if pattern.fullmatch(digits)
    }
    unit = (match["percent"] or match["unit"] or "").casefold()
    return _Numeral(readings, bool(match["bound"]), unit) if readings else None


def _choose(readings: dict[str, float], known: set[str]) -> float:
    """Pick among a numeral's readings, given the decimal marks that its column uses."""
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if len(known) == 1:
        return readings[next(iter(known))]
    as_decimal = min(readings.values(), key=abs)
    return as_decimal if known or as_decimal == readings["."] else np.nan
