"""Cleaning as plain data: learned from some rows, replayed on any others."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Name, plain
from fibe.checks import listing, warn_user
from fibe.cohort.cells import fold
from fibe.cohort.columns import Distinct, column_names, split_by_type
from fibe.cohort.learning import learn_rules
from fibe.cohort.logs import cleaning_logs
from fibe.cohort.rules import CategoryRule, NumberRule, Rule, read_plain

_RULE_KINDS: dict[str, Any] = {"number": NumberRule, "category": CategoryRule}
_MAX_COLUMNS_IN_WARNING = 8


@dataclass(frozen=True)
class Recipe:
    """How a raw table becomes an array of numbers without gaps.

    Attributes
    ----------
    rules : dict
        From each kept column, in input order, to the way it is read.
    dropped : dict
        From each dropped column to the reason.
    clean : bool
        False when only complete numbers and booleans are accepted.
    """

    rules: dict[Name, Rule]
    dropped: dict[Name, str]
    clean: bool

    @cached_property
    def blocks(self) -> dict[Name, list[int]]:
        """The positions of the outputs of each kept column."""
        blocks, start = {}, 0
        for name, rule in self.rules.items():
            width = len(rule.labels) - 1 if isinstance(rule, CategoryRule) else 1
            blocks[name] = list(range(start, start + width))
            start += width
        return blocks

    @cached_property
    def output_names(self) -> list[str]:
        """A name for each output, such as "age" or "cp = typical angina"."""
        names = []
        for name, rule in self.rules.items():
            if isinstance(rule, CategoryRule):
                names += [f"{name} = {label}" for label in rule.labels[1:]]
            else:
                names.append(str(name))
        return names

    def apply(self, frame: pd.DataFrame, *, warn: bool = True) -> Floats:
        """Clean any rows.

        Parameters
        ----------
        frame : DataFrame
            Holds the kept columns, in any order. Others are ignored.
        warn : bool, default=True
            Whether to warn of values that count as gaps: unseen levels, infinities, and text
            in a numeric column.

        Returns
        -------
        ndarray of shape (n_rows, n_outputs)
        """
        needed = self._needed(frame)
        if not self.clean:
            return np.ascontiguousarray(_read_complete(needed).T)
        values, strays = self._read(needed)
        if warn and strays:
            warn_user(_describe_strays(strays))
        fills = np.array([rule.fill for rule in self.rules.values()], dtype=np.float64)
        np.copyto(values, fills[:, None], where=~np.isfinite(values))
        return self._expand(values)

    def mostly_missing(self, frame: pd.DataFrame) -> list[Name]:
        """Name the kept columns that `apply` would fill in more than half of these rows."""
        values, _ = self._read(self._needed(frame))
        shares = (~np.isfinite(values)).mean(axis=1)
        return [name for name, share in zip(self.rules, shares, strict=True) if share > 0.5]

    def restricted_to(self, names: Iterable[Name]) -> "Recipe":
        """Return a recipe for these kept columns, in this order, that knows of no others."""
        return Recipe({plain(name): self.rules[name] for name in names}, {}, self.clean)

    def logs(self) -> dict[str, pd.DataFrame]:
        """Return `dropped_features_log`, `mapping_list` and `imputation_log`."""
        return cleaning_logs(self.rules, self.dropped)

    def to_dict(self) -> dict[str, Any]:
        """Describe the recipe in values that JSON can hold."""
        kinds = {rule_type: kind for kind, rule_type in _RULE_KINDS.items()}
        columns = [
            {"name": name, "kind": kinds[type(rule)], "rule": _without_defaults(rule)}
            for name, rule in self.rules.items()
        ]
        dropped = [{"name": name, "reason": reason} for name, reason in self.dropped.items()]
        return {"clean": self.clean, "columns": columns, "dropped": dropped}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Recipe":
        """Rebuild a recipe from `to_dict`."""
        rules = {
            column["name"]: _RULE_KINDS[column["kind"]](**column["rule"])
            for column in data["columns"]
        }
        dropped = {column["name"]: column["reason"] for column in data["dropped"]}
        return cls(rules, dropped, data["clean"])

    def _needed(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame.iloc[:, _locate(list(self.rules), column_names(frame))]

    def _read(self, frame: pd.DataFrame) -> tuple[Floats, dict[Name, list[Any]]]:
        """Return a row of numbers or label positions per column, and the cells not understood."""
        values, others = split_by_type(frame)
        infinite = set(np.flatnonzero(np.isinf(values).any(axis=1)).tolist())
        strays: dict[Name, list[Any]] = {}
        for position, (name, rule) in enumerate(self.rules.items()):
            if position in others or isinstance(rule, CategoryRule) or rule.dates:
                column = Distinct.of(frame.iloc[:, position])
                numbers = rule.read(name, column)
                values[position] = column.per_row(numbers)
                if unread := column.where(np.isnan(numbers)):
                    strays[name] = unread
            elif position in infinite:
                strays[name] = ["infinity"]
        return values, strays

    def _expand(self, values: Floats) -> Floats:
        """Turn each category's label positions into its indicators."""
        outputs = values
        if any(isinstance(rule, CategoryRule) for rule in self.rules.values()):
            outputs = np.repeat(values, [len(block) for block in self.blocks.values()], axis=0)
            for rule, block in zip(self.rules.values(), self.blocks.values(), strict=True):
                if isinstance(rule, CategoryRule):
                    outputs[block] = outputs[block] == np.arange(1, len(block) + 1)[:, None]
        return np.ascontiguousarray(outputs.T)


def learn_recipe(frame: pd.DataFrame, *, clean: bool, keep: Iterable[Name] = ()) -> Recipe:
    """Learn how to clean a table, from these rows only.

    Parameters
    ----------
    frame : DataFrame
        The raw features. Never modified.
    clean : bool
        If False, every column is kept, and gaps or text raise a ValueError.
    keep : iterable of str or int
        Columns that are never dropped.

    Returns
    -------
    Recipe
    """
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise ValueError(f"Several columns are named {listing(repeated)}. Give each its own name.")
    if not len(frame):
        raise ValueError("The table has no rows to learn from.")
    if not clean:
        _read_complete(frame)
        return Recipe(dict.fromkeys(column_names(frame), NumberRule()), {}, clean=False)
    verdicts = learn_rules(frame, set(keep))
    rules = {name: rule for name, rule in verdicts.items() if not isinstance(rule, str)}
    dropped = {name: reason for name, reason in verdicts.items() if isinstance(reason, str)}
    return Recipe(rules, dropped, clean=True)


def _read_complete(frame: pd.DataFrame) -> Floats:
    """Return a row of numbers per column, or raise if any column needs cleaning."""
    values, others = split_by_type(frame)
    text = np.zeros(len(values), dtype=bool)
    for position, series in others.items():
        column = Distinct.of(series)
        numbers = read_plain(column.cells)
        text[position] = np.isnan(numbers).any()
        values[position] = column.per_row(numbers)
    faults = {
        "text or dates": text,
        "gaps": np.isnan(values).any(axis=1) & ~text,
        "infinite values": np.isinf(values).any(axis=1),
    }
    found = [f"{fault} in {listing(frame.columns[at])}" for fault, at in faults.items() if at.any()]
    if found:
        raise ValueError(
            f"The table has {'; '.join(found)}. Correct these columns, or run the study with "
            "data_cleaning=True to encode text and fill gaps."
        )
    return values


def _locate(wanted: list[Name], present: list[Name]) -> list[int] | slice:
    """Find each wanted column by its exact name, or else regardless of case and spacing."""
    if wanted == present:
        return slice(None)
    exact: dict[Name, list[int]] = defaultdict(list)
    loose: dict[str, list[int]] = defaultdict(list)
    taken = set(wanted)
    for position, name in enumerate(present):
        (exact[name] if name in taken else loose[fold(name)]).append(position)
    matches = {name: exact.get(name) or loose.pop(fold(name), []) for name in wanted}
    if missing := [name for name, found in matches.items() if not found]:
        raise ValueError(
            f"The table lacks the column(s) {listing(missing, 30)}, which the model needs. "
            f"It has {listing(present) or 'no columns'}."
        )
    if unclear := [name for name, found in matches.items() if len(found) > 1]:
        raise ValueError(f"Several columns could be {listing(unclear)}. Keep one of each.")
    return [found[0] for found in matches.values()]


def _describe_strays(strays: dict[Name, list[Any]]) -> str:
    places = [f"{listing(cells, 3)} in column '{name}'" for name, cells in strays.items()]
    if len(places) > _MAX_COLUMNS_IN_WARNING:
        places[_MAX_COLUMNS_IN_WARNING:] = [f"{len(places)} columns in all"]
    return (
        "Values that are unseen levels, or not numbers where numbers belong, were treated as "
        f"gaps and filled: {'; '.join(places)}."
    )


def _without_defaults(rule: Rule) -> dict[str, Any]:
    defaults = rule._field_defaults
    return {field: value for field, value in rule._asdict().items() if value != defaults.get(field)}
