"""AdaBoost's arithmetic, whatever the learner: SAMME for classes and AdaBoost.R2 for regression.

Both follow scikit-learn at a learning rate of 1. Row weights start at 1 / n. Each round fits a
learner and calls an update, which reweights the rows in place and returns the learner's *say* in
the ensemble (0 discards it) and whether boosting goes on.
"""

import numpy as np

from fibe.arrays import Flags, Floats, Ints
from fibe.scoring.compiled.exponential import exp_negative
from fibe.scoring.compiled.jit import kernel

N_ROUNDS = 50
_LEAST_WEIGHT = float(np.finfo(np.float64).eps)
# An error this close to chance is chance: which side it falls on is a matter of rounding.
_ROUNDING = 1e-12


@kernel(fast=True)
def _normalise(weights: Floats) -> None:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    for i in range(len(weights)):
        weight = weights[i] / total
        weights[i] = weight if weight > _LEAST_WEIGHT else _LEAST_WEIGHT


@kernel(fast=True)
def samme_update(weights: Floats, wrong: Flags, n_present: int) -> tuple[float, bool]:
    """Stress the rows that a classifier got `wrong`, in a fit that holds `n_present` classes."""
    total = missed = 0.0
    for i in range(len(weights)):
        total += weights[i]
        missed += weights[i] * wrong[i]
    error = missed / total
    if error <= 0:
        return 1.0, False
    if error >= 1 - 1 / n_present - _ROUNDING:
        return 0.0, False
    odds = (1 - error) / error * (n_present - 1)
    for i in range(len(weights)):
        weights[i] *= odds if wrong[i] else 1.0
    _normalise(weights)
    return np.log(odds), True


@kernel()
def samme_decision(votes: Floats, present: Flags, out: Floats) -> None:
    """Write scikit-learn's `decision_function`.

    Parameters
    ----------
    votes : ndarray of shape (n_classes, n_queries)
        The summed say of the learners that predict each class. Without any, the decision is 0.
    present : ndarray of shape (n_classes,)
        The classes that the fit holds. The others get -2, below any class that is present.
    out : ndarray of shape (n_outputs, n_queries)
    """
    n_classes, n_queries = votes.shape
    n_present = 0
    for label in range(n_classes):
        n_present += present[label]
    for query in range(n_queries):
        total = 0.0
        for label in range(n_classes):
            total += votes[label, query]
        for output in range(len(out)):
            label = output if n_classes > 2 else 1
            against = (total - votes[label, query]) / (n_present - 1)
            decision = (votes[label, query] - against) / total if total > 0 else 0.0
            if n_classes == 2:
                decision *= 2
            out[output, query] = decision if present[label] else -2.0


@kernel(fast=True)
def r2_update(weights: Floats, errors: Floats, first: bool) -> tuple[float, bool]:
    """Stress the rows with large absolute `errors`. The `first` regressor is never discarded."""
    largest = weighted = 0.0
    for i in range(len(weights)):
        weighted += weights[i] * errors[i]
    for i in range(len(weights)):
        largest = max(largest, errors[i])
    if weighted <= 0:
        return 1.0, False
    loss = weighted / largest
    if loss >= 0.5:
        return (1.0 if first else 0.0), False
    say = np.log((1 - loss) / loss)
    for i in range(len(weights)):
        weights[i] *= exp_negative(np.float32(say * (errors[i] / largest - 1)))
    _normalise(weights)
    return say, True


def draw_arrivals(seed: int, most_rows: int) -> Floats:
    """The randomness of every round's bootstrap, for all fits of up to `most_rows` rows.

    Each of the `N_ROUNDS` rows holds arrival times of a Poisson process. The first n of them,
    over the next, are distributed as n uniform draws in order, so a bootstrap needs no search.
    """
    gaps = np.random.default_rng(seed).standard_exponential((N_ROUNDS, most_rows + 1))
    return np.cumsum(gaps, axis=1, out=gaps)


@kernel()
def draw_bootstrap(weights: Floats, arrivals: Floats, counts: Ints | Floats) -> None:
    """Count each row in n draws by `weights`, which sum to 1, given one round's `arrivals`."""
    n = len(weights)
    reach = 0.0
    drawn = 0
    for i in range(n - 1):
        reach += weights[i] * arrivals[n]
        before = drawn
        while drawn < n and arrivals[drawn] < reach:
            drawn += 1
        counts[i] = drawn - before
    counts[n - 1] = n - drawn


@kernel(fast=True)
def weighted_median(predictions: Floats, says: Floats) -> float:
    """The least of one query's `predictions` with half of the say at or below it."""
    half = 0.0
    for j in range(len(says)):
        half += says[j] / 2
    median, too_low = np.inf, -np.inf
    for i in range(len(says)):
        candidate = predictions[i]
        if not too_low < candidate < median:
            continue
        below = 0.0
        for j in range(len(says)):
            below += says[j] if predictions[j] <= candidate else 0.0
        if below >= half:
            median = candidate
        else:
            too_low = candidate
    return median
