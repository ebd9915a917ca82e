"""A tournament's rules: what is tried in a group, who advances, and what it will cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd

from fibe.arrays import Floats, Subset
from fibe.scoring.engine import pack_subsets
from fibe.tournament.judge import Judge
from fibe.tournament.limits import check_fits, check_listed
from fibe.tournament.ranking import ranked_subsets, top_features

STRATEGIES = ("score", "importance", "model")
AGGREGATIONS = ("max", "mean", "median")
SCOPES = ("local", "global")

_CHEAPER = "Lower group_size or n_features_to_select, or use strategy='importance'."


class Verdict(NamedTuple):
    """One group's result: its own winners, or else a merit for each member."""

    n_fits: int
    winners: Sequence[int] = ()
    merits: Floats = np.empty(0)


@dataclass(frozen=True)
class Rules:
    """The settings of `TournamentSelector`. Raises if they contradict each other."""

    n_wanted: int
    group_size: int
    strategy: str = "score"
    aggregation: str = "max"
    scope: str = "local"
    penalty: float | None = None

    def __post_init__(self) -> None:
        if self.group_size <= self.n_wanted:
            raise ValueError(
                f"group_size={self.group_size} must be larger than n_features_to_select="
                f"{self.n_wanted}, or no group could drop a feature. {self._larger_groups}"
            )
        if self.penalty is not None and self.strategy != "score":
            raise ValueError(
                f"penalty works only with strategy='score', not '{self.strategy}'. Leave it out."
            )

    @property
    def is_global(self) -> bool:
        return self.scope == "global" and self.strategy != "model"

    @property
    def is_variable(self) -> bool:
        """Whether a group decides for itself how many of its features advance."""
        return self.strategy == "model" or (self.penalty is not None and self._keeps_best_subset)

    @property
    def _keeps_best_subset(self) -> bool:
        return (self.strategy, self.aggregation, self.scope) == ("score", "max", "local")

    @property
    def _larger_groups(self) -> str:
        return f"Use group_size={2 * self.n_wanted}, or more."

    def n_groups(self, n_entrants: int) -> int:
        return -(-n_entrants // self.group_size)

    def play(self, judge: Judge, group: Subset) -> Verdict:
        """Judge one group of sorted columns."""
        if self._is_bye(len(group)):
            return Verdict(0, winners=group)
        if self.strategy == "score":
            return self._play_subsets(judge, group)
        gains = judge.gains(group)
        if self.strategy == "model":
            return Verdict(1, winners=np.compress(gains.used, group).tolist())
        return self._by_merit(1, group, gains.totals)

    def survivors(self, groups: Sequence[Subset], verdicts: Sequence[Verdict]) -> list[int]:
        """The sorted columns that enter the next round."""
        if not self.is_global:
            return sorted(chain.from_iterable(verdict.winners for verdict in verdicts))
        merits = np.concatenate([verdict.merits for verdict in verdicts])
        return sorted(top_features(list(chain(*groups)), merits, self.n_wanted * len(groups)))

    def plan(self, n_features: int) -> int:
        """How many groups will play; of a variable rule, only in the first round.

        Raises if the tournament cannot reach `n_wanted`, or is too large.
        """
        if n_features <= self.n_wanted:
            return 0
        if not self.is_variable and self.group_size < min(2 * self.n_wanted, n_features):
            raise ValueError(
                f"With group_size={self.group_size}, the tournament would stall before it got "
                f"down to n_features_to_select={self.n_wanted}. {self._larger_groups}"
            )
        sizes = self._group_sizes(n_features)
        if self.strategy == "score":
            # A variable rule may later fill a group that its first round does not.
            self._check_group(min(self.group_size, n_features) if self.is_variable else max(sizes))
        check_fits(sum(self._n_fits(size) * count for size, count in sizes.items()), _CHEAPER)
        return sizes.total()

    def _is_bye(self, size: int) -> bool:
        return size <= self.n_wanted and not self.is_global and not self.is_variable

    def _play_subsets(self, judge: Judge, group: Subset) -> Verdict:
        sizes = [self.n_wanted] if self.penalty is None else range(1, len(group) + 1)
        subsets = [subset for size in sizes for subset in combinations(group, size)]
        members, starts = pack_subsets(subsets)
        lengths = np.diff(starts)
        scores = judge.scores(subsets) - (self.penalty or 0.0) * lengths
        if self._keeps_best_subset:
            return Verdict(len(subsets), winners=subsets[ranked_subsets(subsets, scores)[0]])
        merits = pd.Series(scores.repeat(lengths)).groupby(members).agg(self.aggregation)
        return self._by_merit(len(subsets), group, merits.to_numpy())

    def _by_merit(self, n_fits: int, group: Subset, merits: Floats) -> Verdict:
        if self.is_global:
            return Verdict(n_fits, merits=merits)
        return Verdict(n_fits, winners=top_features(group, merits, self.n_wanted))

    def _group_sizes(self, n_entrants: int) -> Counter[int]:
        """How many groups of each size play in the rounds that can be foreseen."""
        sizes: Counter[int] = Counter()
        while n_entrants > self.n_wanted:
            n_groups = self.n_groups(n_entrants)
            size, n_larger = divmod(n_entrants, n_groups)
            sizes += Counter({size: n_groups - n_larger, size + 1: n_larger})
            n_entrants = 0 if self.is_variable else self.n_wanted * n_groups
        return sizes

    def _n_fits(self, size: int) -> int:
        if self._is_bye(size):
            return 0
        if self.strategy != "score":
            return 1
        return comb(size, self.n_wanted) if self.penalty is None else 2**size - 1

    def _check_group(self, size: int) -> None:
        if self.penalty is None:
            n_listed, remedy = self.n_wanted * comb(size, self.n_wanted), _CHEAPER
        else:
            n_listed, remedy = size * 2 ** (size - 1), "Lower group_size, or leave out penalty."
        check_listed(n_listed, f"A group of {size:,} features", remedy)
