"""The patients of a study: assembled from the user's arguments."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Ints, Name
from fibe.checks import flag, known_names, listing, warn_user
from fibe.cohort.arguments import (
    as_frame,
    as_series,
    check_finite,
    check_rows_pair,
    group_codes,
    plain_name,
)
from fibe.cohort.columns import as_integers_if_whole
from fibe.cohort.outcome import tidy_outcome
from fibe.method.features import Layout, make_layout, name_list
from fibe.study.guarding import columns_to_leave_out, giveaways, split_patients
from fibe.task import Task, make_task

MAX_SUBGROUP_LEVELS = 50


@dataclass(frozen=True)
class Patients:
    """Who was analysed. Each array has an entry per analysed row.

    Attributes
    ----------
    index : Index
        The user's labels for the rows.
    positions : ndarray
        The rows' positions in the input table.
    y : ndarray
        The outcome in the user's units, or class codes.
    groups : ndarray or None
        Integer codes.
    subgroups : dict
        From a name to each row's level, as text.
    """

    index: pd.Index
    positions: Ints
    y: np.ndarray
    groups: Ints | None = None
    subgroups: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Cohort:
    """The table that runs learn from.

    Attributes
    ----------
    frame : DataFrame
        The analysed rows of the candidate and fixed columns, not yet cleaned.
    input_columns : list
        The names of all the columns supplied, which an array at prediction time is given.
    left_out : dict
        The reason for each supplied column that is not in `frame`.
    cautions : list of str
        The warnings raised about the study's design.
    """

    frame: pd.DataFrame
    patients: Patients
    task: Task
    layout: Layout
    is_cleaned: bool
    outcome_name: str
    group_name: str | None
    n_supplied: int
    input_columns: list[Name]
    left_out: dict[Name, str]
    cautions: list[str]

    @property
    def fixed_columns(self) -> list[Name]:
        return self.layout.columns_of(self.layout.fixed)


def assemble_cohort(arguments: Mapping[str, Any], kind: str | None) -> Cohort:
    """The cohort that the arguments of `fibe()` describe. `kind` is as for `make_task`."""
    given = arguments["feature_df"]
    table = as_frame(given, "feature_df", arguments["columns_names"])
    is_cleaned = flag(arguments["data_cleaning"], "data_cleaning")
    outcome = column_beside(given, arguments["score_df"], "score_df")
    outcome_name = "outcome" if outcome.name is None else str(outcome.name)
    outcome = tidy_outcome(outcome)
    rows = rows_with_outcome(outcome, is_cleaned, "score_df")
    known = _without_gaps(outcome, rows)
    task = make_task(known, kind, arguments["pos_label"])
    y = task.encode(known, f"The outcome '{outcome_name}'")

    table, fixed = _with_fixed_columns(given, table, arguments["fixed_features"])
    check_finite(table, "feature_df")
    layout = make_layout(list(table.columns), fixed, arguments["feature_groups"])
    groups = _groups(given, table, arguments["groups"])
    codes = (
        None if groups is None else group_codes(tidy_outcome(groups, as_numbers=False).iloc[rows])
    )
    free = table.drop(columns=layout.columns_of(layout.fixed))
    left_out = columns_to_leave_out(free, groups, arguments["groups"])
    if _is_name(arguments["groups"]) and plain_name(arguments["groups"]) not in free:
        raise ValueError("The column named in `groups` cannot also be a fixed feature.")

    analysed = slice(None) if len(rows) == len(table) else rows
    frame = table.drop(columns=list(left_out)).iloc[analysed]
    subgroups = _subgroups(given, table, arguments["subgroups"], rows)
    free = free.iloc[analysed]
    cautions = split_patients(free, codes) + giveaways(free.drop(columns=list(left_out)), y, task)
    for caution in cautions:
        warn_user(caution)
    return Cohort(
        frame=frame,
        patients=Patients(_row_labels(given, outcome, table)[rows], rows, y, codes, subgroups),
        task=task,
        layout=layout,
        is_cleaned=is_cleaned,
        outcome_name=outcome_name,
        group_name=None if groups is None else str(groups.name or "groups"),
        n_supplied=len(table),
        input_columns=list(table.columns),
        left_out=left_out,
        cautions=cautions,
    )


def column_beside(table: Any, values: Any, argument: str, of: str = "feature_df") -> pd.Series:
    """`values` as a Series, once its rows are known to pair with the table's."""
    series = as_series(values, argument)
    check_rows_pair(table, values if hasattr(values, "iloc") else series.array, of, argument)
    return series


def rows_with_outcome(outcome: pd.Series, is_cleaned: bool, argument: str) -> Ints:
    """The positions of the rows to analyse."""
    is_missing = outcome.isna().to_numpy()
    if is_missing.all():
        raise ValueError(f"{argument} has no value in any row. Check that it is the right column.")
    if is_missing.any() and not is_cleaned:
        raise ValueError(
            f"{argument} is missing in {is_missing.sum()} row(s), the first being row "
            f"{is_missing.argmax() + 1}. Remove them, or set data_cleaning=True to leave them out."
        )
    return np.flatnonzero(~is_missing)


def _without_gaps(outcome: pd.Series, rows: Ints) -> pd.Series:
    """Gaps turn the labels 0 and 1 into 0.0 and 1.0, which this undoes."""
    known = outcome.iloc[rows]
    if len(rows) < len(outcome) and outcome.dtype.kind == "f":
        return pd.Series(as_integers_if_whole(known.to_numpy(dtype=float)))
    return known


def _row_labels(given: Any, outcome: pd.Series, table: pd.DataFrame) -> pd.Index:
    return table.index if hasattr(given, "iloc") else outcome.index


def _is_name(value: Any) -> bool:
    return isinstance(value, str | int | np.integer) and not isinstance(value, bool)


def _with_fixed_columns(given: Any, table: pd.DataFrame, fixed: Any) -> tuple[pd.DataFrame, Any]:
    """The table and the fixed features' names, after adding any that were passed as data."""
    if not _is_data(fixed, table):
        return table, fixed
    if np.ndim(fixed) == 1:
        fixed = column_beside(given, fixed, "fixed_features").to_frame(getattr(fixed, "name", None))
        fixed = fixed.set_axis(table.index)
    else:
        check_rows_pair(given, fixed, "feature_df", "fixed_features")
    extra = as_frame(fixed, "fixed_features").set_axis(table.index)
    if all(isinstance(name, int) or name == "None" for name in extra.columns):
        extra.columns = pd.Index([f"fixed_{number + 1}" for number in range(extra.shape[1])])
    shared = [name for name in extra.columns if name in table]
    if differing := [name for name in shared if not extra[name].equals(table[name])]:
        raise ValueError(
            f"fixed_features and feature_df both have {listing(differing)}, with different "
            "values. Rename one of them."
        )
    return pd.concat([table, extra.drop(columns=shared)], axis="columns"), list(extra.columns)


def _is_data(fixed: Any, table: pd.DataFrame) -> bool:
    """Whether `fixed_features` holds columns of values, and not names."""
    if not isinstance(fixed, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        return False
    values = np.asarray(fixed, dtype=object)
    if values.ndim != 1:
        return values.ndim > 1
    are_names = all(_is_name(value) and plain_name(value) in table for value in values)
    if len(values) == len(table):
        return not (are_names and len(set(values)) == len(values))
    return len(values) > table.shape[1] and not all(isinstance(value, str) for value in values)


def _groups(given: Any, table: pd.DataFrame, groups: Any) -> pd.Series | None:
    if groups is None or groups is False:
        return None
    if _is_name(groups):
        known_names([plain_name(groups)], table.columns, "groups")
        return table[plain_name(groups)]
    return column_beside(given, groups, "groups")


def _subgroups(given: Any, table: pd.DataFrame, wanted: Any, rows: Ints) -> dict[str, np.ndarray]:
    """Levels by row, from column names, one column of values, or a table or dict of them."""
    if wanted is None:
        return {}
    if isinstance(wanted, Mapping | pd.DataFrame):
        columns = {name: column_beside(given, wanted[name], "subgroups") for name in wanted}
    elif _is_data(wanted, table):
        series = column_beside(given, wanted, "subgroups")
        columns = {series.name or "subgroup": series}
    else:
        names = name_list(wanted, "subgroups")
        known_names(names, table.columns, "subgroups")
        columns = {name: table[name] for name in names}
    return {str(name): subgroup_levels(name, values.iloc[rows]) for name, values in columns.items()}


def subgroup_levels(name: Name, values: pd.Series) -> np.ndarray:
    """Each row's level as text; gaps form a level of their own."""
    tidy = tidy_outcome(values).convert_dtypes()
    if tidy.nunique() > MAX_SUBGROUP_LEVELS:
        raise ValueError(
            f"The subgroup '{name}' has {tidy.nunique()} levels, and at most "
            f"{MAX_SUBGROUP_LEVELS} can be reported. Band its values first, say with pandas.cut."
        )
    return np.where(tidy.isna(), "(missing)", tidy.astype(object).map(str).to_numpy(dtype=object))
