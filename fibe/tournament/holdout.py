"""One stratified split into training and test rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fibe.arrays import Flags, Ints, Split
from fibe.checks import real_number, seed_from
from fibe.cohort.arguments import check_rows_pair
from fibe.selectors.labels import checked_groups, checked_labels

# With three or more classes that share groups, a draw can leave a class on one side only.
_MAX_DRAWS = 50


def holdout_split(
    y: Any, test_size: float = 0.2, random_state: Any = None, *, groups: Any = None
) -> Split:
    """Split rows at random, keeping the classes in proportion.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        Class labels. Every class needs two rows, since it appears on both sides.
    test_size : float, default=0.2
        ``round((1 - test_size) * count)`` rows of each class train.
    random_state : int or RandomState, optional
        With the same integer, this is the split that the selectors use.
    groups : array-like of shape (n_rows,), optional
        Rows of one group stay together, so the proportions are only approached.

    Returns
    -------
    train, test : ndarray
        Sorted row positions.
    """
    labels = checked_labels(y, "y")
    units = None
    if groups is not None:
        units = checked_groups(groups)
        check_rows_pair(y, groups, "y", "groups")
    codes, classes = pd.factorize(labels)
    return split_codes(codes, list(classes), units, test_size, seed_from(random_state))


def split_codes(
    y: Ints, classes: Sequence[Any], groups: Ints | None, test_size: float, seed: int
) -> Split:
    """`holdout_split` for class codes, which are positions in `classes`."""
    share = 1 - checked_test_size(test_size)
    units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    order = _rarest_first(y, units, classes, "row" if groups is None else "group")
    rng = np.random.default_rng(seed)
    for _ in range(_MAX_DRAWS):
        trains = _draw(y, rng.permutation(units.max() + 1)[units], order, share)
        if len(np.unique(y[trains])) == len(np.unique(y[~trains])) == len(classes):
            return np.flatnonzero(trains), np.flatnonzero(~trains)
    raise ValueError(
        "No split of these groups was found that has every class among both the training and "
        "the test rows. Merge rare classes, or add groups."
    )


def checked_test_size(test_size: Any) -> float:
    """`test_size` as a share that leaves rows on both sides."""
    if real_number(test_size, "test_size", high=1) in (0, 1):
        raise ValueError(f"test_size must be above 0 and below 1, such as 0.2, not {test_size!r}.")
    return float(test_size)


def _rarest_first(y: Ints, units: Ints, classes: Sequence[Any], unit: str) -> Ints:
    """The class codes by how many units hold them, and then by first appearance."""
    counts = np.bincount(np.unique(units * len(classes) + y) % len(classes))
    if counts.min() < 2:
        raise ValueError(
            f"Class '{classes[int(counts.argmin())]}' of y has only one {unit}, but a holdout "
            "needs one to train on and one to test on. Merge it with a related class, or remove it."
        )
    return np.lexsort((np.unique(y, return_index=True)[1], counts))


def _draw(y: Ints, units: Ints, order: Ints, share: float) -> Flags:
    """Mark the training rows. Each class in turn places its free units, lowest number first."""
    trains, placed = np.zeros((2, units.max() + 1), dtype=bool)
    for code in order:
        rows = np.bincount(units[y == code], minlength=len(trains))
        free = np.flatnonzero((rows > 0) & ~placed)
        trained, tested = rows[trains].sum(), rows[placed & ~trains].sum()
        totals = trained + np.concatenate([[0], rows[free].cumsum()])
        n_more = np.abs(totals - round(share * rows.sum())).argmin()
        trains[free[: np.clip(n_more, int(not trained), len(free) - (not tested))]] = True
        placed[free] = True
    return trains[units]
