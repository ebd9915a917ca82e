"""The cleaning logs: what a recipe drops, recodes and fills, as tables for people."""

from collections.abc import Iterator

import pandas as pd

from fibe.arrays import Name
from fibe.cohort.rules import CategoryRule, NumberRule, Rule


def cleaning_logs(rules: dict[Name, Rule], dropped: dict[Name, str]) -> dict[str, pd.DataFrame]:
    """Build the three logs, each with its header even when it has no rows."""
    mappings = [(name, *entry) for name, rule in rules.items() for entry in _mappings(rule)]
    fills = [(name, rule.n_gaps, *_filling(rule)) for name, rule in rules.items() if rule.n_gaps]
    return {
        "dropped_features_log": pd.DataFrame(list(dropped.items()), columns=["Feature", "Reason"]),
        "mapping_list": pd.DataFrame(mappings, columns=["Feature", "Value", "Read as"]),
        "imputation_log": pd.DataFrame(fills, columns=["Feature", "Gaps", "Method", "Filled with"]),
    }


def _filling(rule: Rule) -> tuple[str, str | float]:
    if isinstance(rule, CategoryRule):
        return "commonest level", rule.labels[rule.fill]
    return "median", rule.fill


def _mappings(rule: Rule) -> Iterator[tuple[str, str]]:
    return _level_mappings(rule) if isinstance(rule, CategoryRule) else _number_mappings(rule)


def _level_mappings(rule: CategoryRule) -> Iterator[tuple[str, str]]:
    for position, key in sorted((position, key) for key, position in rule.levels.items()):
        spelling, label = rule.spellings[key], rule.labels[position]
        role = f"indicator '{label}'" if position else f"reference level '{label}'"
        yield spelling, role if spelling == label else f"rare, pooled into {role}"


def _number_mappings(rule: NumberRule) -> Iterator[tuple[str, str]]:
    if rule.dates:
        yield "dates or durations", "days (for dates, since 1970-01-01)"
    if "," in rule.marks:
        yield "numbers with a comma", "decimals"
    if rule.unit:
        yield f"numbers followed by '{rule.unit}'", "the number alone"
    if rule.n_bounded:
        yield f"{rule.n_bounded} value(s) with < or >", "the bound"
    if rule.n_unreadable:
        yield f"{rule.n_unreadable} value(s) that are not numbers", "gaps"
