"""Splitting rows into folds that keep classes in proportion and groups whole."""

import copy
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.utils.metadata_routing import get_routing_for_object

from fibe.arrays import Ints, Split
from fibe.checks import whole_number
from fibe.task import Task


def check_cv(cv: Any, argument: str = "cv") -> Any:
    """`cv` as a number of folds or a splitter."""
    if is_splitter(cv):
        return cv
    if isinstance(cv, Integral):
        return whole_number(cv, argument, minimum=2)
    raise ValueError(
        f"{argument} must be a number of folds or a splitter such as KFold(5), because it is "
        f"applied to different sets of rows. It is a {type(cv).__name__}."
    )


def is_splitter(cv: Any) -> bool:
    return hasattr(cv, "split") and hasattr(cv, "get_n_splits")


def make_splits(
    cv: Any, task: Task, y: np.ndarray, groups: Ints | None, seed: int, argument: str = "cv"
) -> list[Split]:
    """Training and test rows for each fold.

    A number of folds is shuffled, stratified for classes and keeps groups whole; with too few
    rows or groups there are fewer folds. A splitter or a list of splits is used as it is, but
    refused if it divides a group.
    """
    if isinstance(cv, Integral):
        return _default_splits(int(cv), task.strata(y), groups, seed)
    splits = _ask_splitter(cv, y, groups, seed, argument) if is_splitter(cv) else cv
    return checked_splits(splits, len(y), groups, argument)


def make_nested_splits(
    cv: Any, task: Task, y: np.ndarray, groups: Ints | None, seed: int
) -> list[Split]:
    """Splits for a deeper loop, which makes do when its rows are too few for the splitter."""
    try:
        return make_splits(cv, task, y, groups, seed)
    except ValueError:
        return make_splits(getattr(cv, "n_splits", 5), task, y, groups, seed)


def reseeded(cv: Any, shift: int, seed: int) -> Any:
    """A splitter like `cv` that gives other folds, if it can shuffle at all."""
    if not hasattr(cv, "random_state"):
        return cv
    fresh = copy.deepcopy(cv)
    own_seed = int(cv.random_state) if isinstance(cv.random_state, Integral) else seed
    fresh.random_state = (own_seed + shift) % 2**32
    if hasattr(fresh, "shuffle"):
        fresh.shuffle = True
    return fresh


def checked_splits(
    splits: Iterable[Any], n_rows: int, groups: Ints | None, argument: str
) -> list[Split]:
    """The splits as positions, provided that no row or group is on both sides of one."""
    checked = [_as_positions(split, n_rows, argument) for split in splits]
    if not checked:
        raise ValueError(f"{argument} holds no split. Pass a splitter or a list of splits.")
    for number, (train, test) in enumerate(checked, start=1):
        if not len(train) or not len(test) or np.isin(test, train).any():
            raise ValueError(
                f"Split {number} of {argument} needs training rows and test rows, with none on "
                "both sides."
            )
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise ValueError(
                f"Split {number} of {argument} puts rows of one group on both sides, which "
                f"flatters the score. Use a group splitter such as GroupKFold, or omit {argument}."
            )
    return checked


def count_units(rows: Ints, groups: Ints | None) -> int:
    """How many independent units some rows are: their groups, or else themselves."""
    return len(rows) if groups is None else len(np.unique(groups[rows]))


def check_enough_rows(
    task: Task, y: np.ndarray, groups: Ints | None, n_folds: int, argument: str
) -> None:
    """Raise if some of `n_folds` test folds would have to go without a class or a group."""
    units, n_units = ("row", len(y)) if groups is None else ("group", len(np.unique(groups)))
    if n_units < n_folds:
        remedy = f"set {argument} to at most {n_units}" if n_units > 1 else "add data"
        raise ValueError(
            f"There are {n_units} {units}(s), but {argument}={n_folds} needs one in every test "
            f"fold. To continue, {remedy}."
        )
    counts = np.bincount(task.strata(y))
    if counts.min() < n_folds:
        remedy = "merge it with a related class"
        if counts.min() >= 2:
            remedy = f"set {argument} to at most {counts.min()}, or {remedy}"
        raise ValueError(
            f"Class '{task.classes[counts.argmin()]}' of the outcome has {counts.min()} row(s), "
            f"but {argument}={n_folds} needs one in every test fold. To continue, {remedy}."
        )


def _as_positions(split: Any, n_rows: int, argument: str) -> Split:
    rows = np.arange(n_rows)
    try:
        train, test = (rows[np.asarray(part)] if len(part) else rows[:0] for part in split)
    except (IndexError, TypeError, ValueError):
        raise ValueError(
            f"{argument} must give pairs of training and test positions, from 0 to {n_rows - 1}."
        ) from None
    return train, test


def _ask_splitter(
    cv: Any, y: np.ndarray, groups: Ints | None, seed: int, argument: str
) -> list[Any]:
    splitter = copy.deepcopy(cv)
    if getattr(splitter, "random_state", 0) is None:
        splitter.random_state = seed
    # scikit-learn's splitters warn about groups that they ignore.
    is_theirs = type(cv).__module__.startswith("sklearn.")
    if is_theirs and not get_routing_for_object(cv).consumes("split", ["groups"]):
        groups = None
    try:
        return list(splitter.split(np.zeros((len(y), 1)), y, groups))
    except ValueError as error:
        raise ValueError(f"{argument}={cv!r} cannot split these rows: {error}") from None


def _default_splits(n_folds: int, strata: Ints, groups: Ints | None, seed: int) -> list[Split]:
    counts = np.bincount(strata)
    if groups is None and counts[counts > 0].min() >= n_folds:
        kind = StratifiedKFold if np.count_nonzero(counts) > 1 else KFold
        return list(kind(n_folds, shuffle=True, random_state=seed).split(strata, strata))
    group_of_row = np.arange(len(strata)) if groups is None else groups
    fold = _deal_groups(n_folds, strata, np.unique(group_of_row, return_inverse=True)[1], seed)
    splits = [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]
    return splits if len(splits) > 1 else []


def _deal_groups(n_folds: int, strata: Ints, group_of_row: Ints, seed: int) -> Ints:
    """Each row's fold. Groups are dealt like cards, by their rarest class and then by size.

    StratifiedGroupKFold loops over the groups in Python, and warns about small classes.
    """
    rng = np.random.default_rng(seed)
    sizes = np.bincount(group_of_row)
    rarity = np.bincount(strata).argsort(kind="stable").argsort()[strata]
    rarest = np.full(len(sizes), rarity.max())
    np.minimum.at(rarest, group_of_row, rarity)
    order = np.lexsort((rng.random(len(sizes)), -sizes))
    fold, filled = np.empty(len(sizes), dtype=np.int64), np.zeros(n_folds)
    for stratum in np.unique(rarest):
        members = order[rarest[order] == stratum]
        n_hands, n_left = divmod(len(members), n_folds)
        hands = rng.permuted(np.tile(np.arange(n_folds), (n_hands, 1)), axis=1).ravel()
        filled += np.bincount(hands, sizes[members[: len(hands)]], n_folds)
        emptiest = np.lexsort((rng.random(n_folds), filled))[:n_left]
        filled[emptiest] += sizes[members[len(hands) :]]
        fold[members] = np.concatenate([hands, emptiest])
    return fold[group_of_row]
