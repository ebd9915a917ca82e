"""What a study does about columns that would flatter its score. Fixed features are exempt."""

from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Ints, Name
from fibe.checks import listing, warn_user
from fibe.cohort.guards import near_perfect_predictors, repeated_identifiers, row_number_columns
from fibe.cohort.identifiers import names_a_patient
from fibe.cohort.outcome import tidy_outcome
from fibe.task import Task

_KEEP_TOGETHER = "Rows of one patient must stay in one fold, or the score is flattered."


def columns_to_leave_out(
    free: pd.DataFrame, groups: pd.Series | None, argument: Any
) -> dict[Name, str]:
    """Why some columns of `free` must not be candidates. `argument` is `groups`."""
    left_out: dict[Name, str] = {}
    if groups is not None and groups.name in free:
        same_partition = np.array_equal(pd.factorize(groups)[0], pd.factorize(free[groups.name])[0])
        if same_partition:
            left_out[groups.name] = "it names the groups"
    rest = free.drop(columns=list(left_out))
    identifiers = repeated_identifiers(rest)
    if argument is None:
        _refuse_repeats(identifiers, repeated_identifiers(_named_levels(free.index)))
    if counters := row_number_columns(rest):
        warn_user(
            f"Left out as a row number: {listing(counters)}. In a file that is sorted by outcome, "
            "a row number gives the answer away."
        )
    left_out |= dict.fromkeys(identifiers, "it is an identifier")
    return left_out | dict.fromkeys(counters, "it is a row number")


def _refuse_repeats(columns: list[Name], levels: list[Name]) -> None:
    if columns:
        raise ValueError(
            f"The column '{columns[0]}' looks like a patient identifier, and its values repeat. "
            f"{_KEEP_TOGETHER} Pass groups='{columns[0]}', or groups=False if the rows are "
            "independent. If the column is a predictor, rename it."
        )
    if levels:
        raise ValueError(
            f"The index '{levels[0]}' looks like a patient identifier, and its values repeat. "
            f"{_KEEP_TOGETHER} Pass groups=feature_df.index.get_level_values('{levels[0]}'), or "
            "groups=False if the rows are independent."
        )


def _named_levels(index: pd.Index) -> pd.DataFrame:
    levels = {name: index.get_level_values(at) for at, name in enumerate(index.names) if name}
    return pd.DataFrame(levels)


def split_patients(free: pd.DataFrame, groups: Ints | None) -> list[str]:
    """A caution for each patient identifier, in a column or the index, that `groups` cuts."""
    if groups is None:
        return []
    columns = {name: free[name].array for name in free if names_a_patient(name)}
    labels = pd.DataFrame(dict(_named_levels(free.index).items()) | columns)
    return [
        f"Some values of '{name}' occur in several groups. {_KEEP_TOGETHER} If they are the same "
        f"patients, group by '{name}' instead."
        for name in filter(names_a_patient, repeated_identifiers(labels))
        if _spans_groups(labels[name], groups)
    ]


def _spans_groups(ids: pd.Series, groups: Ints) -> bool:
    by_patient = pd.Series(groups).groupby(tidy_outcome(ids, as_numbers=False))
    return bool(by_patient.nunique().max() > 1)


def giveaways(free: pd.DataFrame, y: np.ndarray, task: Task) -> list[str]:
    """A caution about the columns that may be copies of the outcome, if there are any."""
    if not (names := near_perfect_predictors(free, y, task.n_classes)):
        return []
    return [
        f"{listing(names)} alone predicts the outcome almost perfectly. If it records the "
        "outcome or follows from it, leave it out."
    ]
