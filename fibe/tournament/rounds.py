"""The rounds of a tournament."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fibe.arrays import Subset
from fibe.checks import warn_user
from fibe.parallel import Workers
from fibe.tournament.judge import Judge
from fibe.tournament.rules import Rules


class Round(NamedTuple):
    """Who met whom, and who advanced."""

    groups: list[Subset]
    survivors: list[int]
    n_fits: int


def play_rounds(
    n_features: int, rules: Rules, judge: Judge, rng: np.random.Generator, workers: Workers
) -> list[Round]:
    """Play until few enough features are left, or a round removes none."""
    rounds: list[Round] = []
    entrants = list(range(n_features))
    while len(entrants) > rules.n_wanted:
        groups = deal(entrants, rules.n_groups(len(entrants)), rng)
        verdicts = workers.map(rules.play, [(judge, group) for group in groups])
        survivors = rules.survivors(groups, verdicts)
        if not survivors:
            warn_user(
                f"No model in round {len(rounds) + 1} used any feature, so all {len(entrants)} "
                "that entered it are kept. Check that the features vary."
            )
            survivors = entrants
        rounds.append(Round(groups, survivors, sum(verdict.n_fits for verdict in verdicts)))
        workers.say(
            f"Round {len(rounds)}: {len(entrants)} features in {len(groups)} group(s), "
            f"{rounds[-1].n_fits:,} fit(s), {len(survivors)} advance"
        )
        if len(survivors) == len(entrants):
            break
        entrants = survivors
    return rounds


def deal(entrants: Sequence[int], n_groups: int, rng: np.random.Generator) -> list[Subset]:
    """Random groups, each sorted, whose sizes differ by at most one."""
    shuffled = rng.permutation(entrants).tolist()
    return [tuple(sorted(shuffled[first::n_groups])) for first in range(n_groups)]
