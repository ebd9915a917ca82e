"""Forward inclusion and backward elimination over any loss. Knows no model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats

# The loss of each set of features in a batch, given the set that they are neighbours of.
Losses = Callable[[list[list[int]], list[int]], Floats]

# Losses closer than this share of their size are tied: solvers are no more exact.
_TIE = 1e-7


@dataclass(frozen=True)
class Rules:
    """When the search stops.

    Attributes
    ----------
    tolerance : float
        How much worse than the best, relatively, a forward step may be.
    patience : int
        How many forward steps in a row may fail to give a new best.
    min_gain : float or None
        The share of the best loss that each feature must save. None leaves it to a `Price`.
    min_selected : int
        Up to this many features are taken whatever they save, and no list is cut below it.
    """

    max_rounds: int = 3
    tolerance: float = 0.05
    patience: int = 3
    min_gain: float | None = 0.0
    max_selected: int | None = None
    min_selected: int = 0


@dataclass(frozen=True)
class Price:
    """What a feature must save in order to be worth more than luck.

    Savings are in deviance, twice the log-likelihood of all the rows. Each feature costs 2, as
    in Akaike's criterion. The first costs 2 ln p, about what the luckiest of p useless
    candidates saves, so that noise tends to leave the list empty.

    Attributes
    ----------
    n_rows : float
        How many independent rows the rows are worth.
    is_log_loss : bool
        Otherwise the loss is a typical error, whose logarithm is the log-loss up to a constant.
    """

    n_rows: float
    n_candidates: int
    is_log_loss: bool

    def allowance(self, loss: float, size: int, new_size: int) -> float:
        """The change in the loss that offsets a change in the number of features."""
        per_row = (self._deviance(size) - self._deviance(new_size)) / (2 * self.n_rows)
        return per_row if self.is_log_loss else abs(loss) * math.expm1(per_row)

    def _deviance(self, size: int) -> float:
        return 2 * max(1, math.log(self.n_candidates)) + 2 * (size - 1) if size else 0.0


class Step(NamedTuple):
    """One move. `kept` is False for a trial step that the search came back from."""

    round: int
    action: str
    feature: int | None
    loss: float
    n_features: int
    kept: bool


class Found(NamedTuple):
    """A search's features in order of inclusion, without the fixed ones, and its way there."""

    features: list[int]
    loss: float
    steps: list[Step]


def search(
    losses: Losses,
    candidates: Sequence[int],
    fixed: Sequence[int],
    rules: Rules,
    price: Price | None = None,
) -> Found:
    """Go forward and backward until nothing changes.

    With a `price`, even the first feature must beat the model that has none.
    """
    state = _Search(losses, sorted(candidates), list(fixed), rules, price)
    for number in range(1, rules.max_rounds + 1):
        before = set(state.chosen)
        state.forward(number)
        state.backward(number)
        if set(state.chosen) == before:
            break
    return Found(state.chosen, state.best, state.steps)


def first_lowest(losses: Floats) -> int:
    """The position of the lowest loss, the earliest among ties."""
    lowest = float(losses.min())
    return int(np.argmax(losses <= lowest + _TIE * abs(lowest)))


class _Search:
    def __init__(
        self,
        losses: Losses,
        candidates: list[int],
        fixed: list[int],
        rules: Rules,
        price: Price | None,
    ) -> None:
        self.price = price
        self.losses, self.candidates, self.fixed, self.rules = losses, candidates, fixed, rules
        self.chosen: list[int] = []
        self.steps: list[Step] = []
        self.best = math.inf
        if fixed or price:
            self.best = float(losses([fixed], [])[0])
            self.steps.append(Step(1, "start", None, self.best, 0, True))

    def forward(self, number: int) -> None:
        trial: list[Step] = []
        current = list(self.chosen)
        while len(trial) < self.rules.patience and len(current) != self.rules.max_selected:
            base = self.fixed + current
            options = [feature for feature in self.candidates if feature not in current]
            if not options:
                break
            losses = self.losses([[*base, feature] for feature in options], base)
            at = first_lowest(losses)
            loss = float(losses[at])
            is_needed = len(current) < self.rules.min_selected
            is_tolerable = loss <= self._best_plus(self.rules.tolerance + _TIE)
            if loss == math.inf or not (is_needed or is_tolerable):
                break
            current.append(options[at])
            trial.append(Step(number, "add", options[at], loss, len(current), False))
            if is_needed or loss < self._loss_to_beat(len(current)):
                self.chosen, self.best = list(current), loss
                self.steps += [step._replace(kept=True) for step in trial]
                trial = []
        self.steps += trial

    def backward(self, number: int) -> None:
        while len(self.chosen) > max(self.rules.min_selected, 0 if self.fixed else 1):
            base = self.fixed + self.chosen
            options = sorted(self.chosen, reverse=True)
            losses = self.losses([[f for f in base if f != feature] for feature in options], base)
            at = first_lowest(losses)
            if not losses[at] < self._loss_to_beat(len(self.chosen) - 1):
                return
            self.chosen.remove(options[at])
            self.best = float(losses[at])
            self.steps.append(
                Step(number, "remove", options[at], self.best, len(self.chosen), True)
            )

    def _loss_to_beat(self, new_size: int) -> float:
        """Below this loss, a set of `new_size` features replaces the best one."""
        size = len(self.chosen)
        if self.price and self.best < math.inf:
            return self._best_plus(-_TIE) + self.price.allowance(self.best, size, new_size)
        return self._best_plus((size - new_size) * (self.rules.min_gain or 0) - _TIE)

    def _best_plus(self, share: float) -> float:
        return self.best if self.best == math.inf else self.best + share * abs(self.best)
