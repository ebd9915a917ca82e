"""Types and small array operations used throughout the package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Split = tuple[Ints, Ints]
Subset = tuple[int, ...]
Name = str | int  # of a column or a feature


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value, which JSON can hold; anything else as it is."""
    return value.item() if isinstance(value, np.generic) else value


def comparable(scores: Any) -> Floats:
    """Scores without their last digits, which depend on the order of a sum."""
    return np.round(scores, 12)


def ratio(numerator: Any, denominator: Any) -> Floats:
    """A quotient that is NaN, without a warning, unless the denominator is positive."""
    with np.errstate(over="ignore"):
        return numerator / np.where(denominator > 0, denominator, np.nan)
