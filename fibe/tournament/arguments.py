"""The check of the feature lists that the public functions take."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from fibe.checks import known_names


def column_positions(features: Any, columns: pd.Index) -> list[int]:
    """The sorted positions for some names or indices, or for a mask. None means every column."""
    if features is None:
        return list(range(len(columns)))
    listed = list(features) if is_list_like(features) else [features]
    if listed and all(isinstance(feature, bool | np.bool_) for feature in listed):
        if len(listed) != len(columns):
            raise ValueError(
                f"features is a mask of length {len(listed)}, but there are {len(columns)} "
                "columns. Give a value for each, or list the names."
            )
        positions = np.flatnonzero(listed).tolist()
    elif all(isinstance(feature, Integral) for feature in listed) and set(listed) - set(columns):
        positions = [_checked_index(int(feature), len(columns)) for feature in listed]
    else:
        known_names(listed, columns, "features")
        positions = columns.get_indexer(listed).tolist()
    if not positions:
        raise ValueError("features is empty. Name at least one column, or pass None for all.")
    return sorted(set(positions))


def _checked_index(index: int, n_columns: int) -> int:
    if not 0 <= index < n_columns:
        raise ValueError(
            f"features holds {index}, but the columns count from 0 to {n_columns - 1}."
        )
    return index
