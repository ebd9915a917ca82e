"""The permutation test: which outcomes may be exchanged, and the p-value."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fibe.arrays import Ints
from fibe.stats.intervals import ROUNDING

Exchange = Literal["among rows", "among groups", "within groups"]
_NO_ASSOCIATION = "the features carry no information about the outcome"


@dataclass(frozen=True)
class PermutationScheme:
    """A way to shuffle outcomes that respects the study's design; see `permutation_scheme`.

    Attributes
    ----------
    name : {"among rows", "among groups", "within groups"}
        Completes the sentence "Outcomes were shuffled ...".
    groups : ndarray of shape (n_rows,)
        Each row's group, numbered from 0.
    n_movable : int
        Rows whose outcome a shuffle can change. Within groups they may be few, and then the
        test has little power.
    """

    name: Exchange
    groups: Ints
    n_movable: int

    @property
    def null_hypothesis(self) -> str:
        """Words that complete the sentence "The null hypothesis is that ..."."""
        if self.name == "within groups":
            return f"{_NO_ASSOCIATION} beyond the group that a row belongs to"
        return _NO_ASSOCIATION

    def order(self, rng: np.random.Generator) -> Ints:
        """Draw row numbers such that `y[order]` is one shuffled outcome.

        Apply them to the outcome alone: features and groups stay where they are.
        """
        if self.name != "within groups":
            first_rows = np.unique(self.groups, return_index=True)[1]
            return rng.permutation(first_rows)[self.groups]
        order = np.empty_like(self.groups)
        shuffled = np.lexsort((rng.random(len(order)), self.groups))
        order[np.argsort(self.groups, kind="stable")] = shuffled
        return order


def permutation_scheme(y: ArrayLike, groups: ArrayLike | None = None) -> PermutationScheme:
    """Choose how to shuffle the outcome.

    Independent rows exchange outcomes freely. If each group has a single outcome, whole
    groups exchange theirs. Otherwise outcomes move only inside their group.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
    groups : array-like of shape (n_rows,), optional
        The patient or site of each row, with none missing.

    Raises
    ------
    ValueError
        If no shuffle can change any row's outcome.
    """
    outcomes = pd.Series(np.asarray(y))
    n_rows = len(outcomes)
    if outcomes.nunique() < 2:
        raise ValueError(
            "The permutation test has nothing to shuffle, since every row has the same "
            "outcome. Check the outcome column, or set n_permutations=0."
        )
    codes = np.arange(n_rows) if groups is None else pd.factorize(np.asarray(groups))[0]
    if codes.max() + 1 == n_rows:
        return PermutationScheme("among rows", codes, n_rows)
    n_movable = int((outcomes.groupby(codes).transform("nunique") > 1).sum())
    if n_movable:
        return PermutationScheme("within groups", codes, n_movable)
    return PermutationScheme("among groups", codes, n_rows)


def p_value(observed: float, permuted: ArrayLike, greater_is_better: bool = True) -> float:
    """Return the share of scores, the observed one included, at least as good as it.

    Ties count as at least as good. So does a permuted score that is NaN, so that a failed
    run never makes a result look stronger. NaN if the observed score is NaN.
    """
    if math.isnan(observed):
        return math.nan
    lead = (observed - np.asarray(permuted, dtype=float)) * (1 if greater_is_better else -1)
    return float((1 + np.count_nonzero(~(lead > ROUNDING))) / (1 + lead.size))
