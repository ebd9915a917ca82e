"""The cohort table as JSON values: means and counts, by outcome and in the second cohort.

It holds no minimum, maximum or median, since each is some patient's own value.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fibe.arrays import Flags, Floats, Ints, Name
from fibe.cohort.recipe import Recipe
from fibe.cohort.rules import CategoryRule, Rule
from fibe.study.plan import Plan
from fibe.study.small_cells import SMALL_CELL, are_few, people_of

MAX_OTHER_COLUMNS = 20
MAX_CLASS_PARTS = 5
_DIGITS = 4


class _Part(NamedTuple):
    """The rows behind one column of the table, with a line of `values` for each variable."""

    role: str
    label: str
    values: list[Floats]
    rows: Flags
    people: Ints | None


def describe_cohort(plan: Plan, recipe: Recipe, model_columns: list[Name]) -> dict[str, Any]:
    """Describe the outcome, the model's columns and the first few other candidates.

    Returns
    -------
    dict
        `parts` names the table's columns. Each of `variables` has, per part, its `missing`
        count and either a `moments` pair or a count for each of its `levels`. A withheld
        figure is None, and the counts beside one are rounded, so that it cannot be worked out.
    """
    in_model = set(model_columns)
    others = [name for name in recipe.rules if name not in in_model]
    shown = recipe.restricted_to(model_columns + others[:MAX_OTHER_COLUMNS])
    parts = _parts(plan, shown)
    task, outcome = plan.cohort.task, plan.cohort.outcome_name
    variables = [_variable(outcome, "outcome", list(map(str, task.classes)), 0, parts)]
    for line, (name, rule) in enumerate(shown.rules.items(), start=1):
        labels = rule.labels if isinstance(rule, CategoryRule) else []
        role = "model" if name in in_model else "other"
        variables.append(_variable(str(name), role, labels, line, parts))
    return {
        "parts": [{"role": p.role, "label": p.label, "n": int(p.rows.sum())} for p in parts],
        "variables": variables,
        "n_not_shown": max(len(others) - MAX_OTHER_COLUMNS, 0),
    }


def _parts(plan: Plan, recipe: Recipe) -> list[_Part]:
    cohort, y = plan.cohort, plan.cohort.patients.y
    values = [y.astype(float), *_read(recipe, cohort.frame)]
    people = people_of(cohort.patients.groups)
    parts = [_Part("all", "All", values, np.ones(len(y), bool), people)]
    if cohort.task.n_classes <= MAX_CLASS_PARTS:
        classes = enumerate(cohort.task.classes)
        parts += [_Part("class", str(label), values, y == code, people) for code, label in classes]
    if second := plan.second:
        outcomes = np.full(len(second.frame), np.nan)
        outcomes[second.scored] = second.y
        values = [outcomes, *_read(recipe, second.frame)]
        parts.append(_Part("second", "Second cohort", values, np.ones(len(outcomes), bool), None))
    return parts


def _read(recipe: Recipe, frame: pd.DataFrame) -> list[Floats]:
    """Each column's numbers or label positions as the model reads them, but with NaN for gaps."""
    unfilled = replace(recipe, rules={name: _unfilled(r) for name, r in recipe.rules.items()})
    X, lines = unfilled.apply(frame, warn=False), []
    for rule, block in zip(recipe.rules.values(), unfilled.blocks.values(), strict=True):
        if isinstance(rule, CategoryRule):
            lines.append(X[:, block] @ np.arange(1, len(block) + 1))
            lines[-1][lines[-1] == len(block)] = np.nan
        else:
            lines.append(X[:, block[0]].copy())
    return lines


def _unfilled(rule: Rule) -> Rule:
    """The rule with gaps left as NaN, or sent to a last label of their own."""
    if isinstance(rule, CategoryRule):
        return rule._replace(labels=[*rule.labels, ""], fill=len(rule.labels))
    return rule._replace(fill=math.nan)


def _variable(
    name: str, role: str, labels: list[str], line: int, parts: list[_Part]
) -> dict[str, Any]:
    known = [part.rows & ~np.isnan(part.values[line]) for part in parts]
    missing = [int(p.rows.sum() - rows.sum()) for p, rows in zip(parts, known, strict=True)]
    described: dict[str, Any] = {"name": name, "role": role, "missing": missing}
    is_public = role == "outcome" and bool(labels)  # the classes are named throughout
    codes = list(map(float, range(len(labels))))
    if not labels:
        codes = _two_values(np.concatenate([p.values[line] for p in parts if p.role != "class"]))
        labels = [f"{code:g}" for code in codes]
    if not labels:
        return described | {"moments": _moments(line, parts, known)}
    counts = [[_count(part, line, code) for part in parts] for code in codes]
    # The first cohort's parts add up, so a withheld count would follow from exact ones.
    is_second = [part.role == "second" for part in parts]
    at_risk = {is_second[at] for level in counts for at, n in enumerate(level) if n is None}
    is_rounded = [side in at_risk for side in is_second]
    levels = [
        {
            "label": label if level[0] or is_public or label in ("0", "1") else "(a rare level)",
            "counts": list(map(_blurred, level, is_rounded)),
        }
        for label, level in zip(labels, counts, strict=True)
    ]
    return described | {"levels": levels, "is_rounded": is_rounded}


def _two_values(values: Floats) -> list[float]:
    """The values of a column that has just two, such as 0 and 1; otherwise none."""
    known = values[~np.isnan(values)]
    ends = np.unique([known.min(), known.max()]) if len(known) else known
    return ends.tolist() if len(ends) == 2 and np.isin(known, ends).all() else []


def _count(part: _Part, line: int, code: float) -> int | None:
    rows = part.rows & (part.values[line] == code)
    return None if are_few(rows, part.people) else int(rows.sum())


def _blurred(count: int | None, is_rounded: bool) -> int | None:
    return SMALL_CELL * round(count / SMALL_CELL) if count and is_rounded else count


def _moments(line: int, parts: list[_Part], known: list[Flags]) -> list[list[float] | None]:
    """The mean and standard deviation. If one class is withheld, all are."""
    few = [are_few(rows, part.people) for part, rows in zip(parts, known, strict=True)]
    hides_classes = any(is_few and p.role == "class" for p, is_few in zip(parts, few, strict=True))
    return [
        None
        if is_few or not rows.any() or (hides_classes and part.role == "class")
        else _mean_and_spread(part.values[line][rows])
        for part, rows, is_few in zip(parts, known, few, strict=True)
    ]


def _mean_and_spread(values: Floats) -> list[float]:
    """Both to the decimals that leave the spread a few digits."""
    mean, spread = float(values.mean()), float(values.std(ddof=1))
    decimals = _DIGITS - 1 - math.floor(math.log10(spread)) if 0 < spread < math.inf else _DIGITS
    return [round(mean, decimals), round(spread, decimals)]
