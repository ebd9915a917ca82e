"""Linear support vector machines, solved exactly by a primal active-set method.

The objective is ``|w|² / 2`` plus a sum of hinges: one per row for classes, and two per row
(below and above the tube) for regression. At most ``k + 1`` hinges sit exactly on their kink,
the *margin*. Each step moves to the best point on a line that keeps them there, passing as many
other kinks as pays, and the kink where it stops joins the margin. When no such line is left, a
margin hinge whose multiplier is out of range leaves. A step costs O(rows × k), and a few steps
per column suffice, so the time is close to linear in the rows.

Two devices keep one simple rule right for all data. Targets are jittered by about 1e-8, so that
tied rows never reach their kinks together. The intercept is the coefficient of a large constant
column, so its penalty is negligible.
"""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.jit import borrowed, kernel, subroutine
from fibe.scoring.compiled.linear import WarmStartedEngine, load_columns, start_from_base
from fibe.scoring.engine import Fits

EPSILON = 0.2
_JITTER = 1e-8
_INTERCEPT_SCALE = 1e3
_MULTIPLIER_TOLERANCE = 1e-7


class _Workspace(NamedTuple):
    """The state of one fit. Arrays over hinges have shape (hinges per row, rows)."""

    design: Floats
    loaded: Ints
    kinks: Floats  # the prediction at which each hinge bends
    signs: Floats  # +1 if the hinge costs below its kink, -1 if above
    gap: Floats  # distance from the prediction to the kink
    toward: Floats  # the sign of a change in prediction that closes the gap; 0 on the margin
    change: Floats  # of each row's prediction, per unit step
    gradient: Floats  # of everything but the margin's hinges
    direction: Floats
    multipliers: Floats
    margin: Ints  # as hinge × rows + row
    basis: Floats  # orthonormal rows that span the margin's rows of the design
    triangle: Floats  # triangle[m] is margin row m in that basis
    crossings: Ints
    times: Floats
    jumps: Floats


class LinearSvmEngine(WarmStartedEngine):
    """`SVC(kernel="linear")` for two classes, and `SVR(kernel="linear", epsilon=0.2)`."""

    def __init__(self, fits: Fits, C: float = 1.0) -> None:
        super().__init__(fits)
        self._costs = C * fits.weights

    def solve_from_base(self, members: Ints, bounds: Ints) -> Floats:
        fits, coefficients = self.fits, self.blank_coefficients(bounds)
        _fit_all(
            fits.columns, fits.rows, fits.targets, self._costs, fits.starts,
            members, bounds, self.means, self.base, self.base_fit,
            self._workspace(coefficients.shape[-1]), coefficients,
        )  # fmt: skip
        return coefficients

    def _workspace(self, width: int) -> _Workspace:
        design, per_row = self.blank_design(width), 1 if self.fits.n_classes else 2
        n = design.shape[1]
        kinks, signs, gap, toward = np.empty((4, per_row, n))
        gradient, direction, multipliers = np.empty((3, width))
        most = min(width, per_row * n)  # hinges on the margin
        basis, triangle = np.empty((most, width)), np.empty((most, most))
        times, jumps = np.empty((2, per_row * n))
        loaded, margin = np.empty((2, width), np.int64)
        return _Workspace(
            design, loaded, kinks, signs, gap, toward, np.empty(n), gradient, direction,
            multipliers, margin, basis, triangle, np.empty(per_row * n, np.int64), times, jumps,
        )  # fmt: skip


@kernel(fast=True)
def _fit_all(
    columns: Floats,
    rows: Ints,
    targets: Floats,
    costs: Floats,
    starts: Ints,
    members: Ints,
    bounds: Ints,
    means: Floats,
    base: Ints,
    base_fit: Floats,
    work: _Workspace,
    coefficients: Floats,
) -> None:
    columns, rows, members, means, work = borrowed((columns, rows, members, means, work))
    base, base_fit, coefficients = borrowed((base, base_fit, coefficients))
    for f in range(len(starts) - 1):
        train, cost = rows[starts[f] : starts[f + 1]], borrowed(costs[starts[f] : starts[f + 1]])
        centre = _place_hinges(targets[starts[f] : starts[f + 1]], work.kinks, work.signs)
        work.loaded[:] = -1
        for s in range(len(bounds) - 1):
            subset, weights = members[bounds[s] : bounds[s + 1]], coefficients[s, f, 0]
            load_columns(columns, train, subset, work.design, work.loaded, means[f])
            start_from_base(subset, base, base_fit[f, 0], weights)
            scale = _load_intercept(work.design, len(train), len(subset) + 1)
            weights[0] = (weights[0] - centre) / scale if len(base) else 0.0
            n_margin = _minimise(work, cost, len(subset) + 1, weights)
            weights[0] = centre + weights[0] * scale + _centring_shift(work, cost, n_margin)


@subroutine(fast=False)
def _place_hinges(y: Floats, kinks: Floats, signs: Floats) -> float:
    """Returns the centre that the kinks are measured from, which keeps the intercept small."""
    state, centre = np.uint64(1), 0.0
    if len(kinks) == 2:
        for value in y:
            centre += value / len(y)
    for i in range(len(y)):
        for h in range(len(kinks)):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            jitter = _JITTER * (float(state >> np.uint64(11)) * 2.0**-52 - 1)
            if len(kinks) == 1:
                signs[h, i] = 2 * y[i] - 1
                kinks[h, i] = signs[h, i] + jitter
            else:
                signs[h, i] = 1 - 2 * h
                jitter *= 1 + 1e-3 * abs(y[i] - centre)
                kinks[h, i] = y[i] - centre - signs[h, i] * EPSILON + jitter
    return centre


@subroutine()
def _load_intercept(design: Floats, n: int, size: int) -> float:
    """Fill the intercept's column with a constant that dwarfs the others' spread."""
    spread = 1.0
    for j in range(1, size):
        squares = 0.0
        for i in range(n):
            squares += design[j, i] * design[j, i]
        spread = max(spread, squares / n)
    scale = _INTERCEPT_SCALE * np.sqrt(spread)
    for i in range(n):
        design[0, i] = scale
    return scale


@subroutine()
def _minimise(work: _Workspace, cost: Floats, size: int, weights: Floats) -> int:
    """Improve `weights` until they are optimal; returns the number of hinges on the margin."""
    n = len(cost)
    _start(work, cost, size, weights)
    n_margin, settled, length = 0, False, 1.0 / n
    for _ in range(1000 + 200 * size):
        if settled or n_margin == size:
            if not _release_worst(work, cost, size, n_margin):
                break
            n_margin -= 1
        descent = _project_gradient(work, size, n_margin)
        settled = descent == 0
        if settled:
            continue
        _combine(work.design, n, size, work.direction, work.change)
        # With no margin the step is nearly all intercept, whose column is far larger.
        horizon = max(2 * length, 1 / n) if n_margin else 0.25 / (n * work.design[0, 0] ** 2)
        length, n_crossed, stops_on_kink = _search_line(work, cost, descent, min(horizon, 1.0))
        _advance(work, cost, size, length, n_crossed, weights)
        if stops_on_kink:
            _join_margin(work, cost, size, n_margin, work.crossings[n_crossed])
            n_margin += 1
        settled = n_crossed == 0 and not stops_on_kink
    return n_margin


@subroutine(inline=True)
def _combine(design: Floats, n: int, size: int, weights: Floats, out: Floats) -> None:
    """The design times the weights, three columns to a pass. Column 0 is constant."""
    constant, left_over = weights[0] * design[0, 0], (size - 1) % 3
    a = weights[1] if left_over > 0 else 0.0
    b = weights[2] if left_over > 1 else 0.0
    first, second = min(1, left_over), left_over
    for i in range(n):
        out[i] = constant + a * design[first, i] + b * design[second, i]
    for j in range(1 + left_over, size, 3):
        a, b, c = weights[j], weights[j + 1], weights[j + 2]
        for i in range(n):
            out[i] += a * design[j, i] + b * design[j + 1, i] + c * design[j + 2, i]


@subroutine()
def _start(work: _Workspace, cost: Floats, size: int, weights: Floats) -> None:
    """Gaps and gradient at `weights`, with an empty margin."""
    design, kinks, signs, gap, toward = work.design, work.kinks, work.signs, work.gap, work.toward
    n, predicted, slopes = len(cost), work.change, work.jumps
    _combine(design, n, size, weights, predicted)
    for i in range(n):
        slopes[i] = 0.0
    for h in range(len(kinks)):
        for i in range(n):
            residual = kinks[h, i] - predicted[i]
            gap[h, i] = abs(residual)
            toward[h, i] = 1.0 if residual > 0 else -1.0
        for i in range(n):
            slopes[i] -= 0.5 * cost[i] * (signs[h, i] + toward[h, i])
    for j in range(size):
        total = weights[j]
        for i in range(n):
            total += slopes[i] * design[j, i]
        work.gradient[j] = total


@subroutine(inline=True)
def _project_gradient(work: _Workspace, size: int, n_margin: int) -> float:
    """The steepest direction that keeps the margin; returns its squared length, or 0 for none."""
    direction, basis, before, after = work.direction, work.basis, 0.0, 0.0
    for j in range(size):
        direction[j] = -work.gradient[j]
        before += direction[j] * direction[j]
    for _ in range(2):  # a second pass restores the digits that cancelled in the first
        _remove_span(basis, size, n_margin, direction, work.multipliers)
        after = 0.0
        for j in range(size):
            after += direction[j] * direction[j]
        if after > 1e-8 * before:
            break
    return after if after > 1e-26 * before + 1e-24 else 0.0


@subroutine(inline=True)
def _remove_span(basis: Floats, size: int, n_margin: int, vector: Floats, parts: Floats) -> None:
    """Subtract from `vector` its part along each row of the basis, noted in `parts`."""
    for m in range(n_margin):
        part = 0.0
        for j in range(size):
            part += basis[m, j] * vector[j]
        parts[m] = part
    for m in range(n_margin):
        part = parts[m]
        for j in range(size):
            vector[j] -= part * basis[m, j]


@subroutine(inline=True)
def _search_line(
    work: _Workspace, cost: Floats, descent: float, horizon: float
) -> tuple[float, int, bool]:
    """The best step: its length, how many kinks it passes, and whether it stops on the next.

    The slope along the line is ``descent * (length - 1)`` plus a jump at each kink passed.
    `crossings` starts with those kinks. `horizon` is a guess at how far to look.
    """
    while horizon < 1 and _jumps_before(work, cost, horizon) < descent * (1 - horizon):
        horizon = min(1.0, 3 * horizon)
    times, jumps, crossings = work.times, work.jumps, work.crossings
    low, high = 0, _list_crossings(work, cost, horizon)
    passed = 0.0  # the jumps of crossings[:low], all of which are passed
    while low < high:
        middle, before = _partition(times, jumps, crossings, low, high)
        slope = descent * (times[middle] - 1) + passed + before
        if slope >= 0:
            high = middle
        elif slope + jumps[middle] >= 0:
            return times[middle], middle, True
        else:
            low, passed = middle + 1, passed + before + jumps[middle]
    return 1 - passed / descent, low, False


@subroutine(inline=True)
def _jumps_before(work: _Workspace, cost: Floats, horizon: float) -> float:
    gap, toward, change, total = work.gap, work.toward, work.change, 0.0
    for h in range(len(gap)):
        for i in range(len(cost)):
            speed = toward[h, i] * change[i]
            jump = cost[i] * speed
            total += jump if gap[h, i] < horizon * speed else 0.0
    return total


@subroutine(inline=True)
def _list_crossings(work: _Workspace, cost: Floats, horizon: float) -> int:
    """List the kinks that a step of length `horizon` reaches; returns how many."""
    gap, toward, change = work.gap, work.toward, work.change
    n, count = len(cost), np.uint64(0)
    for h in range(len(gap)):
        for first in range(0, n, 64):
            reached = np.uint64(0)  # a bit per row: this vectorises, and few bits are set
            for bit in range(np.uint64(min(64, n - first))):
                i = np.uint64(first) + bit
                reached |= np.uint64(gap[h, i] < horizon * toward[h, i] * change[i]) << bit
            while reached:
                rest = reached & (reached - np.uint64(1))
                exponent = np.float64(reached ^ rest).view(np.int64) >> 52
                i, reached = np.uint64(first + exponent - 1023), rest
                work.crossings[count] = h * n + np.int64(i)
                work.times[count] = gap[h, i] / abs(change[i])
                work.jumps[count] = cost[i] * abs(change[i])
                count += np.uint64(1)
    return int(np.int64(count))


@subroutine(fast=False, inline=True)
def _hinge_and_row(index: int, n: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(index >= n), np.uint64(index - n if index >= n else index)


@subroutine(inline=True)
def _partition(
    times: Floats, jumps: Floats, crossings: Ints, low: int, high: int
) -> tuple[int, float]:
    """One round of quickselect: where the pivot ends up, and the jumps that come before it."""
    last, front, before = np.uint64(high - 1), np.uint64(low), 0.0
    pick = np.uint64((low + high) // 2)
    if high - low < 24 and low < 4:  # most steps stop at one of the first kinks
        for k in range(front, np.uint64(high)):
            pick = np.uint64(k) if times[k] < times[pick] else pick
        _swap(times, jumps, crossings, pick, front)
        return low, before
    _swap(times, jumps, crossings, pick, last)
    pivot = times[last]
    for k in range(front, last):
        if times[k] < pivot:
            before += jumps[k]
            _swap(times, jumps, crossings, k, front)
            front += np.uint64(1)
    _swap(times, jumps, crossings, front, last)
    return int(np.int64(front)), before


@subroutine(fast=False, inline=True)
def _swap(times: Floats, jumps: Floats, crossings: Ints, a: np.uint64, b: np.uint64) -> None:
    times[a], times[b] = times[b], times[a]
    jumps[a], jumps[b] = jumps[b], jumps[a]
    crossings[a], crossings[b] = crossings[b], crossings[a]


@subroutine(inline=True)
def _advance(
    work: _Workspace, cost: Floats, size: int, length: float, n_crossed: int, weights: Floats
) -> None:
    gap, toward, change, n = work.gap, work.toward, work.change, len(cost)
    for h in range(len(gap)):
        for i in range(n):
            gap[h, i] = abs(gap[h, i] - length * toward[h, i] * change[i])
    for j in range(size):
        weights[j] += length * work.direction[j]
        work.gradient[j] += length * work.direction[j]
    for k in range(n_crossed):
        hinge, row = _hinge_and_row(work.crossings[k], n)
        _add_row(work, size, row, cost[row] * toward[hinge, row])
        toward[hinge, row] = -toward[hinge, row]


@subroutine(inline=True)
def _add_row(work: _Workspace, size: int, row: np.uint64, slope: float) -> None:
    for j in range(size):
        work.gradient[j] += slope * work.design[j, row]


@subroutine(inline=True)
def _join_margin(work: _Workspace, cost: Floats, size: int, n_margin: int, index: int) -> None:
    """Put a hinge on the margin, and extend the basis by Gram-Schmidt, run twice."""
    h, i = _hinge_and_row(index, len(cost))
    _add_row(work, size, i, 0.5 * cost[i] * (work.signs[h, i] + work.toward[h, i]))
    work.toward[h, i], work.gap[h, i], work.margin[n_margin] = 0.0, 0.0, index
    fresh, triangle = work.direction, work.triangle
    for j in range(size):
        fresh[j] = work.design[j, i]
    for m in range(n_margin):
        triangle[n_margin, m] = 0.0
    for _ in range(2):
        _remove_span(work.basis, size, n_margin, fresh, work.multipliers)
        for m in range(n_margin):
            triangle[n_margin, m] += work.multipliers[m]
    squares = 1e-300
    for j in range(size):
        squares += fresh[j] * fresh[j]
    triangle[n_margin, n_margin] = np.sqrt(squares)
    for j in range(size):
        work.basis[n_margin, j] = fresh[j] / triangle[n_margin, n_margin]


@subroutine(inline=True)
def _release_worst(work: _Workspace, cost: Floats, size: int, n_margin: int) -> bool:
    """Take the hinge that most wants to leave off the margin; False if none does.

    Leaves in `multipliers` the share of each hinge's full slope that balances the gradient.
    """
    shares, triangle, n = work.multipliers, work.triangle, len(cost)
    for m in range(n_margin):
        part = 0.0
        for j in range(size):
            part += work.basis[m, j] * work.gradient[j]
        shares[m] = part
    worst, excess = -1, _MULTIPLIER_TOLERANCE
    for m in range(n_margin - 1, -1, -1):
        multiplier = shares[m] / triangle[m, m]
        for k in range(m):
            shares[k] -= multiplier * triangle[m, k]
        h, i = _hinge_and_row(work.margin[m], n)
        shares[m] = multiplier * work.signs[h, i] / cost[i]
        if cost[i] * max(-shares[m], shares[m] - 1) > excess:
            worst, excess = m, cost[i] * max(-shares[m], shares[m] - 1)
    if worst < 0:
        return False
    h, i = _hinge_and_row(work.margin[worst], n)
    work.toward[h, i] = work.signs[h, i] if shares[worst] > 1 else -work.signs[h, i]
    _add_row(work, size, i, -0.5 * cost[i] * (work.signs[h, i] + work.toward[h, i]))
    _drop_from_basis(work, size, n_margin, worst)
    return True


@subroutine(inline=True)
def _drop_from_basis(work: _Workspace, size: int, n_margin: int, dropped: int) -> None:
    """Close the gap in the margin, and restore the triangle by Givens rotations."""
    basis, triangle = work.basis, work.triangle
    for m in range(np.uint64(dropped), np.uint64(n_margin - 1)):
        below = m + np.uint64(1)
        a, b = triangle[below, m], triangle[below, below]
        norm = np.sqrt(a * a + b * b)
        cos, sin = a / norm, b / norm
        for k in range(below, np.uint64(n_margin)):
            a, b = triangle[k, m], triangle[k, below]
            triangle[k, m], triangle[k, below] = cos * a + sin * b, cos * b - sin * a
        for j in range(size):
            a, b = basis[m, j], basis[below, j]
            basis[m, j], basis[below, j] = cos * a + sin * b, cos * b - sin * a
        for k in range(below):
            triangle[m, k] = triangle[below, k]
        work.margin[m] = work.margin[below]


@subroutine()
def _centring_shift(work: _Workspace, cost: Floats, n_margin: int) -> float:
    """Where a range of intercepts is optimal, the way to its middle, which libsvm returns."""
    gap, toward, n = work.gap, work.toward, len(cost)
    for m in range(n_margin):
        share = work.multipliers[m]
        if 1e-5 < share < 1 - 1e-5:
            return 0.0
        hinge, row = _hinge_and_row(work.margin[m], n)
        toward[hinge, row] = work.signs[hinge, row] * (1.0 if share > 0.5 else -1.0)
    up = down = np.inf
    for h in range(len(gap)):
        for i in range(n):
            if toward[h, i] > 0:
                up = min(up, gap[h, i])
            else:
                down = min(down, gap[h, i])
    return (up - down) / 2 if up + down < np.inf else 0.0
