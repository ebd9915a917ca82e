"""Deciding, from some rows alone, which columns to drop and how to read the others."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from fibe.arrays import Flags, Floats, Name
from fibe.cohort.categories import MIN_ROWS, Levels, too_rare
from fibe.cohort.cells import is_date
from fibe.cohort.columns import FEW_VALUES, Distinct, are_whole, column_names, split_by_type
from fibe.cohort.identifiers import is_identifier
from fibe.cohort.numerals import Numerals, read_numerals
from fibe.cohort.rules import NumberRule, Rule, read_days, read_plain, refuse_ambiguous

MAX_GAP_SHARE = 0.4
_MAX_STRAY_SHARE = 0.2
_GLANCE_ROWS = 1000
_CODE_LIST = re.compile(r"\d+(?:, ?\d+){2,}")  # beside "1,2,3", "1,2" is no decimal
_DATE = "date or time"


def learn_rules(frame: pd.DataFrame, keep: Collection[Name]) -> dict[Name, Rule | str]:
    """Give every column, in order, its rule or the reason for dropping it."""
    names = column_names(frame)
    values, others = split_by_type(frame)
    verdicts: dict[int, Rule | str] = {}
    for position, column in others.items():
        name = names[position]
        verdicts[position], values[position] = _learn_text(name, column, name in keep)
    numbers = _NumberSummary(values)
    learned: dict[Name, Rule | str] = {}
    for position, name in enumerate(names):
        verdict = verdicts.get(position)
        if verdict is None or isinstance(verdict, NumberRule):
            reason = None if name in keep else numbers.drop_reason(position, name)
            verdict = reason or numbers.rule(position, verdict)
        learned[name] = verdict
    return learned


def holds_numbers(column: Distinct, numerals: Numerals) -> bool:
    """Tell a numeric column with stray words from a category with some numeric levels."""
    counts = column.counts
    numeric = ~np.isnan(numerals.values) | numerals.ambiguous
    words = counts[~numeric]
    if any(_CODE_LIST.fullmatch(str(cell)) for cell in column.where(~numeric)):
        return False
    if numeric.sum() > FEW_VALUES:
        return len(words) <= FEW_VALUES or 2 * words.sum() < counts.sum()
    if 2 * counts[numerals.bounded].sum() > counts.sum():  # bands, such as "<65" and ">=65"
        return False
    return words.max(initial=0) < MIN_ROWS and words.sum() <= _MAX_STRAY_SHARE * counts.sum()


def holds_dates(column: Distinct) -> bool:
    """Tell whether most of a column's values are dates."""
    glance = column.thinned(_GLANCE_ROWS)
    dates = np.array([is_date(cell) for cell in glance.cells], dtype=bool)
    return 2 * glance.counts[dates].sum() > glance.counts.sum()


def _learn_text(name: Name, series: pd.Series, kept: bool) -> tuple[Rule | str, Floats | float]:
    """Judge a column that is not of a numeric type. With a NumberRule come its rows' numbers."""
    column = Distinct.of(series)
    if not column.cells:
        return NumberRule(), np.nan
    if not kept and (reason := _reason_at_a_glance(name, column)):
        return reason, np.nan
    declared = isinstance(series.dtype, pd.CategoricalDtype)
    if not declared and (numeric := _learn_numerals(name, column)):
        return numeric
    dates = holds_dates(column)
    if dates and not kept:
        return _DATE, np.nan
    if dates or series.dtype.kind == "m":
        return NumberRule(dates=True), column.per_row(read_days(name, column))
    levels = Levels(column)
    reason = (
        _gap_reason(levels.n_gaps, len(series))
        or levels.label_reason(name)
        or levels.rarity_reason()
    )
    return (reason if reason and not kept else levels.rule()), np.nan


def _reason_at_a_glance(name: Name, column: Distinct) -> str | None:
    """Spare a long column of dates or labels the reading of every cell."""
    if len(column.cells) <= 2 * _GLANCE_ROWS or isinstance(column.cells[0], pd.Timedelta):
        return None
    glance = column.thinned(_GLANCE_ROWS)
    if holds_numbers(glance, read_numerals(glance.cells)):
        return None
    return _DATE if holds_dates(glance) else Levels(glance).label_reason(name)


def _learn_numerals(name: Name, column: Distinct) -> tuple[NumberRule, Floats] | None:
    if len(column.cells) <= FEW_VALUES and np.isin(flags := read_plain(column.cells), (0, 1)).all():
        return NumberRule(), column.per_row(flags)
    numerals = read_numerals(column.cells)
    if not holds_numbers(column, numerals):
        return None
    refuse_ambiguous(name, column, numerals)
    counts = column.counts
    rule = NumberRule(
        marks=numerals.marks,
        unit=numerals.unit,
        n_bounded=int(counts[numerals.bounded].sum()),
        n_unreadable=int(counts[np.isnan(numerals.values)].sum()),
    )
    return rule, column.per_row(rule._replace(binary=_are_flags(numerals)).read(name, column))


def _are_flags(numerals: Numerals) -> bool:
    return set(numerals.values[~np.isnan(numerals.values)].tolist()) <= {0, 1}


def _gap_reason(n_gaps: int, n_rows: int) -> str | None:
    if n_gaps / n_rows <= MAX_GAP_SHARE:
        return None
    return f"{n_gaps} of {n_rows} values are missing, over {MAX_GAP_SHARE:.0%}"


class _NumberSummary:
    """What cleaning needs to know of all numeric columns, from one sort. Consumes `values`."""

    def __init__(self, values: Floats) -> None:
        values[np.isinf(values)] = np.nan
        values.sort(axis=1)
        n_present = (~np.isnan(values)).sum(axis=1)
        columns, last = np.arange(len(values)), np.maximum(n_present - 1, 0)
        low, high = values[:, 0], values[columns, last]
        median = values[columns, last // 2] / 2 + values[columns, (last + 1) // 2] / 2
        n_low = (values == low[:, None]).sum(axis=1)
        n_distinct = 1 + (values[:, 1:] > values[:, :-1]).sum(axis=1)
        whole = are_whole(values)
        self.n_rows = values.shape[1]
        self.n_gaps = (self.n_rows - n_present).tolist()
        self.median = np.nan_to_num(median).tolist()
        self.n_distinct = n_distinct.tolist()
        self.n_rarer = np.minimum(n_low, n_present - n_low).tolist()
        self.whole = whole.tolist()
        self.binary = (whole & (low >= 0) & (high <= 1)).tolist()
        self.dates = _are_packed_dates(values, whole & (low > 1900_00_00) & (high < 2100_00_00))

    def drop_reason(self, position: int, name: Name) -> str | None:
        n_distinct = self.n_distinct[position]
        if reason := _gap_reason(self.n_gaps[position], self.n_rows):
            return reason
        if n_distinct == 1:
            return "constant"
        if n_distinct == 2 and self.n_rarer[position] < MIN_ROWS:
            return too_rare(self.n_rarer[position])
        if self.whole[position] and is_identifier(name, n_distinct):
            return "identifier"
        return _DATE if self.dates[position] else None

    def rule(self, position: int, notation: NumberRule | None) -> NumberRule:
        fill, n_gaps, binary = self.median[position], self.n_gaps[position], self.binary[position]
        if notation is None:
            return NumberRule(fill, n_gaps, binary)
        return notation._replace(fill=fill, n_gaps=n_gaps, binary=binary)


def _are_packed_dates(values: Floats, in_range: Flags) -> Flags:
    """Mark the columns whose integers all read as year, month and day, such as 20240131."""
    month, day = np.divmod(values[in_range] % 10_000, 100)
    dates = in_range.copy()
    dates[in_range] = ~((month < 1) | (month > 12) | (day < 1) | (day > 31)).any(axis=1)
    return dates
