"""Sequential minimal optimisation for RBF machines, of classes and of regression alike.

With a signed coefficient b for each training point, both duals are

    minimise b'Kb / 2 - y'b + epsilon * sum(|b|),  with sum(b) = 0 and low <= b <= high.

A classifier has y = -1 or 1, no epsilon, and 0 for one of each point's bounds. The *gain* of
raising b[i] is y[i] - (Kb)[i], give or take epsilon. Each step raises the coefficient that gains
most and lowers the partner that improves the objective most (Fan, Chen and Lin, 2005), until
libsvm's stopping rule holds. The coefficients are float64, so that bounds are met exactly; what
is swept on every step is float32.
"""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.lanes import (
    WIDTH,
    Lanes,
    if_greater,
    largest,
    load,
    maximum,
    positions,
    rough_inverse_root,
    spread,
    store,
)
from fibe.scoring.compiled.rbf_kernel import Kernel, Singles, aligned_zeros, find_row

_SVR_EPSILON = 0.1
_TOLERANCE = 1e-3
_OVERSHOOT = 1.35  # Any factor below 2 still descends, and one above 1 cuts zigzagging.
_MOST_STEPS_PER_POINT = 1000
_BLOCKED = 1e30
_ROUNDING = 1e-12


class Dual(NamedTuple):
    """A problem over the training points, with room to solve it."""

    targets: Floats
    low: Floats
    high: Floats
    epsilon: float
    sums: Singles  # Kb, at every point
    rise: Singles  # the gain of raising each coefficient, before `sums` is taken off
    fall: Singles  # likewise the cost of lowering it


def make_dual(room: Kernel, n_classes: int) -> Dual:
    """Make room for any problem on this kernel."""
    targets, low, high = np.zeros((3, room.stride))
    sums, rise, fall = aligned_zeros(3 * room.stride).reshape(3, -1)
    return Dual(targets, low, high, 0.0 if n_classes else _SVR_EPSILON, sums, rise, fall)


@kernel(inline=True)
def pose_regression(dual: Dual, point: int, target: float, cost: float) -> None:
    """Give a point its outcome and its C."""
    dual.targets[point], dual.low[point], dual.high[point] = target, -cost, cost


@kernel(inline=True)
def pose_class(dual: Dual, point: int, positive: bool, cost: float) -> None:
    """Give a point its side and its C."""
    dual.targets[point] = 1.0 if positive else -1.0
    dual.low[point] = 0.0 if positive else -cost
    dual.high[point] = cost if positive else 0.0


@kernel(inline=True)
def _set_gains(dual: Dual, i: int, b: float) -> None:
    target, epsilon = dual.targets[i], dual.epsilon
    rise = target - epsilon if b > -_ROUNDING else target + epsilon
    fall = target + epsilon if b < _ROUNDING else target - epsilon
    dual.rise[i] = rise if b < dual.high[i] - _ROUNDING else -_BLOCKED
    dual.fall[i] = fall if b > dual.low[i] + _ROUNDING else _BLOCKED


@kernel(inline=True)
def _where_largest(values: Lanes, places: Lanes) -> tuple[np.float32, int]:
    top = largest(values)
    return top, np.uint32(largest(if_greater(top, values, 0, places)))


@kernel(inline=True)
def _move(
    dual: Dual, entries: Singles, n: int, row_i: int, row_j: int, step: float
) -> tuple[np.float32, int]:
    """Add step * (row i - row j) to the sums. Return the largest gain, and its point."""
    best, places, here = spread(-np.inf), spread(0), positions()
    for start in range(0, n, WIDTH):
        change = load(entries, row_i + start) - load(entries, row_j + start)
        sums = load(dual.sums, start) + change * step
        store(dual.sums, start, sums)
        gain = load(dual.rise, start) - sums
        places = if_greater(gain, best, here, places)
        best = maximum(gain, best)
        here = here + WIDTH
    return _where_largest(best, places)


@kernel(inline=True)
def _find_partner(
    dual: Dual, entries: Singles, n: int, row_i: int, gain: np.float32
) -> tuple[np.float32, int]:
    """Return the largest violation of optimality, and the best point to lower as i rises."""
    best, places, here, worst = spread(-np.inf), spread(0), positions(), spread(-np.inf)
    for start in range(0, n, WIDTH):
        slope = gain - (load(dual.fall, start) - load(dual.sums, start))
        worst = maximum(slope, worst)
        merit = slope * rough_inverse_root(1.000001 - load(entries, row_i + start))
        places = if_greater(merit, best, here, places)
        best = maximum(merit, best)
        here = here + WIDTH
    return largest(worst), _where_largest(best, places)[1]


@kernel()
def _add_up(room: Kernel, n_columns: int, b: Floats, sums: Singles, first: int) -> None:
    """Compute Kb from the lanes that hold point `first` onwards.

    Signs take turns, so that the partial sums stay small enough for float32.
    """
    first -= first % WIDTH
    for start in range(first, room.stride, WIDTH):
        store(sums, start, spread(0))
    i = j = 0
    balance = 0.0
    while True:
        while i < len(b) and b[i] <= 0:
            i += 1
        while j < len(b) and b[j] >= 0:
            j += 1
        if i < len(b) and (balance <= 0 or j == len(b)):
            point, i = i, i + 1
        elif j < len(b):
            point, j = j, j + 1
        else:
            return
        weight = b[point]
        balance += weight
        row = find_row(room, n_columns, point)
        for start in range(first, room.stride, WIDTH):
            store(sums, start, load(sums, start) + load(room.entries, row + start) * weight)


@kernel()
def _intercept(dual: Dual, n: int) -> float:
    """The mean gain of the free points; with none, the middle of what the others allow."""
    total, n_free, least, most = 0.0, 0, -np.inf, np.inf
    for i in range(n):
        rise, fall = np.float64(dual.rise[i]), np.float64(dual.fall[i])
        least = max(least, rise - dual.sums[i])
        most = min(most, fall - dual.sums[i])
        total += (rise - dual.sums[i]) * (rise == fall)
        n_free += rise == fall
    return total / n_free if n_free else (least + most) / 2


@kernel()
def solve(room: Kernel, n_columns: int, dual: Dual, b: Floats) -> float:
    """Improve the feasible coefficients `b` in place, and return the intercept.

    The machine's output at each point is then `dual.sums` plus the intercept.
    """
    n, entries = len(b), room.entries
    for i in range(n):
        _set_gains(dual, i, b[i])
    for i in range(n, room.stride):
        dual.rise[i], dual.fall[i] = -_BLOCKED, _BLOCKED
    _add_up(room, n_columns, b, dual.sums, 0)
    row_i = row_j = 0
    step = 0.0
    for _ in range(_MOST_STEPS_PER_POINT * n):
        gain, i = _move(dual, entries, n, row_i, row_j, step)
        row_i = find_row(room, n_columns, i)
        violation, j = _find_partner(dual, entries, n, row_i, gain)
        if not violation >= _TOLERANCE + 1e-6 * abs(gain):
            break
        row_j = find_row(room, n_columns, j)
        slope = gain - (dual.fall[j] - dual.sums[j])
        step = min(
            slope * np.float32(_OVERSHOOT / 2) / max(1 - entries[row_i + j], 1e-12),
            (dual.high[i] if b[i] > -_ROUNDING else 0.0) - b[i],
            b[j] - (dual.low[j] if b[j] < _ROUNDING else 0.0),
        )
        b[i] += step
        b[j] -= step
        _set_gains(dual, i, b[i])
        _set_gains(dual, j, b[j])
    _add_up(room, n_columns, b, dual.sums, n)
    return _intercept(dual, n)
