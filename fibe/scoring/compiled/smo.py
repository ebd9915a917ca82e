"""Sequential minimal optimisation for RBF machines, of classes and of regression alike.

With a signed coefficient b for each training point, both duals are

    minimise b'Kb / 2 - y'b + epsilon * sum(|b|),  with sum(b) = 0 and low <= b <= high.

A classifier has y = -1 or 1, no epsilon, and 0 for one of each point's bounds. The *gain* of
raising b[i] is y[i] - (Kb)[i], give or take epsilon. Each step raises the coefficient that gains
most, and lowers the partner of highest *merit*: slope over the root of curvature, the choice that
libsvm makes. It stops when no merit is left above a tolerance, which gives about libsvm's accuracy.
The coefficients are float64, so that bounds are met exactly; what every step sweeps is float32.

Compiled functions take a `Dual` through `as_pointers`.
"""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats
from fibe.scoring.compiled.jit import subroutine
from fibe.scoring.compiled.lanes import (
    WIDTH,
    Singles,
    aligned_zeros,
    first_tags,
    largest,
    load,
    maximum,
    next_tags,
    read_tag,
    rough_inverse_root,
    spread,
    store,
    tag,
    whole_tiles,
)
from fibe.scoring.compiled.rbf_kernel import Kernel, Shape, add_rows, find_row

_SVR_EPSILON = 0.1
_TOLERANCE = 2e-3
_LEAST_CURVATURE = 3e-3  # keeps the merit of near twins clear of rounding error
_OVERSHOOT = 1.35  # Any factor below 2 still descends, and one above 1 cuts zigzagging.
_BLOCKED = 1e30
_ROUNDING = 1e-12


class Dual(NamedTuple):
    """A problem over the training points, with room to solve it."""

    targets: Floats
    low: Floats
    high: Floats
    epsilon: float
    b: Floats
    moved: Floats  # how far b has come from its start
    sums: Singles  # Kb, at every point
    rise: Singles  # the gain of raising each coefficient, before `sums` is taken off
    fall: Singles  # likewise the cost of lowering it


def make_dual(room: Kernel, n_classes: int) -> Dual:
    """Make room for any problem on this kernel."""
    targets, low, high, b, moved = np.zeros((5, len(room.ready)))
    sums, rise, fall = aligned_zeros(3 * len(room.ready)).reshape(3, -1)
    return Dual(targets, low, high, 0.0 if n_classes else _SVR_EPSILON, b, moved, sums, rise, fall)


@subroutine(fast=False, inline=True)
def pose_regression(dual: Dual, point: int, target: float, cost: float) -> None:
    """Give a point its outcome and its C."""
    dual.targets[point], dual.low[point], dual.high[point] = target, -cost, cost


@subroutine(fast=False, inline=True)
def pose_class(dual: Dual, point: int, positive: bool, cost: float) -> None:
    """Give a point its side and its C."""
    dual.targets[point] = 1.0 if positive else -1.0
    dual.low[point] = 0.0 if positive else -cost
    dual.high[point] = cost if positive else 0.0


@subroutine(fast=False, inline=True)
def _set_gains(dual: Dual, i: int, b: float) -> None:
    target, epsilon = dual.targets[i], dual.epsilon
    rise = target - epsilon if b > -_ROUNDING else target + epsilon
    fall = target + epsilon if b < _ROUNDING else target - epsilon
    dual.rise[i] = rise if b < dual.high[i] - _ROUNDING else -_BLOCKED
    dual.fall[i] = fall if b > dual.low[i] + _ROUNDING else _BLOCKED


@subroutine(fast=False, inline=True)
def _sweep(
    dual: Dual, entries: Singles, n: int, mask: int, row_i: int, row_j: int, step: float
) -> int:
    """Add step * (row i - row j) to the sums, and find the point that now gains most."""
    best, tags = spread(-np.inf), first_tags()
    for start in range(0, n, WIDTH):
        sums = load(dual.sums, start)
        if step:
            sums = sums + (load(entries, row_i + start) - load(entries, row_j + start)) * step
            store(dual.sums, start, sums)
        best = maximum(tag(load(dual.rise, start) - sums, tags, mask), best)
        tags = next_tags(tags)
    return read_tag(largest(best), mask)


@subroutine(fast=False, inline=True)
def _best_merit(
    dual: Dual, entries: Singles, n: int, mask: int, row_i: int, gain: np.float32
) -> np.float32:
    """The highest merit of lowering a coefficient as i's rises, tagged with its point."""
    best, tags = spread(-np.inf), first_tags()
    for start in range(0, n, WIDTH):
        slope = gain - (load(dual.fall, start) - load(dual.sums, start))
        curvature = (1 + _LEAST_CURVATURE) - load(entries, row_i + start)
        best = maximum(tag(slope * rough_inverse_root(curvature), tags, mask), best)
        tags = next_tags(tags)
    return largest(best)


@subroutine(fast=False, inline=True)
def _step(dual: Dual, i: int, j: int, slope: float, similarity: float) -> float:
    """Raise b[i] and lower b[j], no further than a bound or the kink at 0."""
    b_i, b_j = dual.b[i], dual.b[j]
    room_i = dual.high[i] * (b_i > -_ROUNDING) - b_i
    room_j = b_j - dual.low[j] * (b_j < _ROUNDING)
    step = min(room_i, room_j, slope * (_OVERSHOOT / 2 / max(1.0 - similarity, _ROUNDING)))
    dual.b[i], dual.b[j] = b_i + step, b_j - step
    _set_gains(dual, i, b_i + step)
    _set_gains(dual, j, b_j - step)
    return step


@subroutine(fast=False)
def _descend(room: Kernel, shape: Shape, dual: Dual) -> None:
    n, entries = shape.n_training, room.entries
    mask = WIDTH - 1
    while mask < n - 1:
        mask += mask + 1
    row_i = row_j = 0
    step = 0.0
    for _ in range(10_000 + 100 * n):  # a few steps a point are usual
        i = _sweep(dual, entries, n, mask, row_i, row_j, step)
        gain = dual.rise[i] - dual.sums[i]
        if gain < -_BLOCKED / 2:
            return
        row_i = find_row(room, shape, i)
        merit = _best_merit(dual, entries, n, mask, row_i, gain)
        if not merit > _TOLERANCE + 1e-5 * abs(gain):  # as fine as float32 can tell
            return
        j = read_tag(merit, mask)
        row_j = find_row(room, shape, j)
        step = _step(dual, i, j, gain - (dual.fall[j] - dual.sums[j]), entries[row_i + j])


@subroutine(fast=False)
def _intercept(dual: Dual, n: int) -> float:
    """The mean gain of the free points; with none, the middle of what the others allow."""
    total, n_free = _free_gains(dual, n)
    if n_free:
        return total / n_free
    least, most = -np.inf, np.inf
    for i in range(n):
        least = max(least, np.float64(dual.rise[i]) - dual.sums[i])
        most = min(most, np.float64(dual.fall[i]) - dual.sums[i])
    return (least + most) / 2


@subroutine()
def _free_gains(dual: Dual, n: int) -> tuple[float, int]:
    total, n_free = 0.0, 0
    for i in range(n):
        free, gain = dual.rise[i] == dual.fall[i], dual.rise[i] - dual.sums[i]
        total += gain if free else 0.0
        n_free += free
    return total, n_free


@subroutine(fast=False)
def solve(room: Kernel, shape: Shape, dual: Dual) -> float:
    """Improve the feasible coefficients `dual.b` in place, and return the intercept.

    The machine's output at each point is then `dual.sums` plus the intercept.
    """
    n, b, moved = shape.n_training, dual.b, dual.moved
    for i in range(n):
        _set_gains(dual, i, b[i])
    for i in range(n):
        moved[i] = -b[i]
    for i in range(n, whole_tiles(n)):
        dual.rise[i], dual.fall[i] = -_BLOCKED, _BLOCKED
    for i in range(shape.stride):
        dual.sums[i] = 0
    add_rows(room, shape, b, dual.sums, 0)
    _descend(room, shape, dual)
    for i in range(n):
        moved[i] += b[i]
    add_rows(room, shape, moved, dual.sums, whole_tiles(n))  # the queries, which steps leave out
    return _intercept(dual, n)
