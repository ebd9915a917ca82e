"""The outcome and the groups that are given beside a table, read as `fibe()` reads them."""

from typing import Any

import pandas as pd

from fibe.arrays import Ints
from fibe.cohort.arguments import as_series, group_codes
from fibe.cohort.outcome import tidy_outcome


def checked_labels(values: Any, argument: str, *, as_numbers: bool = False) -> pd.Series:
    """One label per row, whatever its spacing and letter case; `as_numbers` reads numerals."""
    labels = tidy_outcome(as_series(values, argument), as_numbers=as_numbers)
    return without_gaps(labels, argument)


def without_gaps(labels: pd.Series, argument: str) -> pd.Series:
    """The labels, provided that every row has one."""
    if labels.empty:
        raise ValueError(f"{argument} is empty. Give a label for each row.")
    if (gaps := labels.isna().to_numpy()).any():
        raise ValueError(
            f"{argument} is missing (NaN, or a mark such as '?') in {gaps.sum()} row(s), the "
            f"first being row {gaps.argmax() + 1}. Remove those rows first."
        )
    return labels


def checked_groups(groups: Any) -> Ints:
    """One integer per group, whatever the spacing and letter case of its name."""
    return group_codes(tidy_outcome(as_series(groups, "groups"), as_numbers=False))
