"""What a study does about columns that would flatter its score. Fixed features are exempt."""

from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Name
from fibe.checks import listing, warn_user
from fibe.cohort.guards import near_perfect_predictors, repeated_identifiers, row_number_columns
from fibe.task import Task

_ROW_NUMBER = "it is a row number"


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
    if identifiers and argument is None:
        raise ValueError(
            f"The column '{identifiers[0]}' looks like a patient identifier, and its values "
            "repeat. Rows of one patient must stay in one fold, or the score is flattered. Pass "
            f"groups='{identifiers[0]}', or groups=False if the rows are independent."
        )
    left_out |= dict.fromkeys(identifiers, "it is an identifier")
    return left_out | dict.fromkeys(row_number_columns(rest), _ROW_NUMBER)


def cautions_about(
    free: pd.DataFrame, y: np.ndarray, task: Task, left_out: dict[Name, str]
) -> list[str]:
    """Warn about row numbers and giveaways. Only the latter cast doubt on the result."""
    if counters := [name for name, reason in left_out.items() if reason == _ROW_NUMBER]:
        warn_user(
            f"Left out as a row number: {listing(counters)}. In a file that is sorted by outcome, "
            "a row number gives the answer away."
        )
    giveaways = near_perfect_predictors(free, y, task.n_classes)
    if not giveaways:
        return []
    caution = (
        f"{listing(giveaways)} alone predicts the outcome almost perfectly. If it records the "
        "outcome or follows from it, leave it out."
    )
    warn_user(caution)
    return [caution]
