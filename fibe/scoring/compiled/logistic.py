"""L2 logistic regression, two-class and multinomial, by Newton's method from the base's fit."""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.cholesky import factor_rows, solve_factored
from fibe.scoring.compiled.exponential import exp_negative
from fibe.scoring.compiled.jit import borrowed, kernel, subroutine
from fibe.scoring.compiled.linear import WarmStartedEngine, load_columns, start_from_base

# A Newton step is cubic in the columns, so past this many scikit-learn's solver is quicker.
WIDEST_NEWTON = 200
# Keeps the intercepts finite when a class is absent, and unique when there are several.
_INTERCEPT_PENALTY = 1e-6
_MAX_STEPS, _MAX_HALVINGS = 100, 40
# Convergence is quadratic, so a last step that moves no logit this far leaves about 1e-6.
_LAST_STEP = 2e-3
# After a step that moves no logit this far, the last Hessian serves again.
_SAME_CURVATURE = 0.1


class _Workspace(NamedTuple):
    """Arrays for one fit. Those over rows have a line per output."""

    design: Floats
    loaded: Ints
    logits: Floats
    change: Floats
    chance: Floats
    error: Floats
    scratch: Floats
    gradient: Floats
    step: Floats
    hessian: Floats


class LogisticEngine(WarmStartedEngine):
    """`LogisticRegression(C=1)`."""

    def solve_from_base(self, members: Ints, bounds: Ints) -> Floats:
        fits, coefficients = self.fits, self.blank_coefficients(bounds)
        _fit_all(
            fits.columns, fits.rows, fits.targets, fits.starts, members, bounds, self.means,
            self.base, self.base_fit, self._workspace(coefficients.shape[-1]), coefficients,
        )  # fmt: skip
        return coefficients

    def _workspace(self, width: int) -> _Workspace:
        design, n_outputs = self.blank_design(width), self.fits.n_outputs
        size = n_outputs * width
        logits, change, chance, error = np.empty((4, n_outputs, design.shape[1]))
        scratch, (gradient, step) = np.empty((2, design.shape[1])), np.empty((2, size))
        return _Workspace(
            design, np.empty(width, np.int64), logits, change, chance, error, scratch, gradient,
            step, np.empty((size, size)),
        )  # fmt: skip


@kernel(fast=True)
def _fit_all(
    columns: Floats,
    rows: Ints,
    targets: Floats,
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
        train, y = rows[starts[f] : starts[f + 1]], targets[starts[f] : starts[f + 1]]
        work.loaded[:] = -1
        work.design[0] = 1.0
        for s in range(len(bounds) - 1):
            subset = members[bounds[s] : bounds[s + 1]]
            load_columns(columns, train, subset, work.design, work.loaded, means[f])
            for o in range(base_fit.shape[1]):
                start_from_base(subset, base, base_fit[f, o], coefficients[s, f, o])
            _newton(work, y, len(subset) + 1, coefficients[s, f])


@subroutine()
def _newton(work: _Workspace, y: Floats, size: int, weights: Floats) -> None:
    n_outputs, n = len(weights), len(y)
    for o in range(n_outputs):
        for j in range(size):
            work.step[o * size + j] = -weights[o, j]
            weights[o, j] = 0.0
    work.logits[:] = 0.0
    _logit_change(work, n, size)
    _move(work, n, size, 1.0, weights)
    _gradient(work, y, size, weights)
    reach = np.inf
    for _ in range(_MAX_STEPS):
        if reach > _SAME_CURVATURE:
            _hessian(work, n, size)
            factor_rows(work.hessian, 0, n_outputs * size)
        solve_factored(work.hessian, n_outputs * size, work.gradient, work.step)
        reach, length = _logit_change(work, n, size), 1.0
        _move(work, n, size, length, weights)
        if reach < _LAST_STEP:
            return
        # A step lowers the loss if it moves no logit far, or if it still points downhill.
        for _halving in range(_MAX_HALVINGS):
            _gradient(work, y, size, weights)
            if reach * length < 1 or _is_downhill(work, n_outputs * size):
                break
            length /= 2
            _move(work, n, size, -length, weights)


@subroutine()
def _is_downhill(work: _Workspace, n_weights: int) -> bool:
    slope = 0.0
    for k in range(n_weights):
        slope -= work.gradient[k] * work.step[k]
    return slope <= 0


@subroutine()
def _logit_change(work: _Workspace, n: int, size: int) -> float:
    """What the step, which is subtracted, does to the logits; returns the largest change."""
    design, change, reach = work.design, work.change, np.int64(0)
    for o in range(len(change)):
        for i in range(n):
            change[o, i] = 0.0
        for j in range(size):
            step = work.step[o * size + j]
            for i in range(n):
                change[o, i] -= step * design[j, i]
        for i in range(n):  # positive floats sort as their bits do, and integers vectorise
            reach = max(reach, np.float64(abs(change[o, i])).view(np.int64))
    return np.int64(reach).view(np.float64)


@subroutine()
def _move(work: _Workspace, n: int, size: int, length: float, weights: Floats) -> None:
    logits, change = work.logits, work.change
    for o in range(len(weights)):
        for j in range(size):
            weights[o, j] -= length * work.step[o * size + j]
        for i in range(n):
            logits[o, i] += length * change[o, i]


@subroutine()
def _logistic(work: _Workspace, n: int) -> None:
    logits, chance = work.logits, work.chance
    for i in range(n):
        small = np.float64(exp_negative(np.float32(-abs(logits[0, i]))))
        chance[0, i] = (1.0 if logits[0, i] > 0 else small) / (1 + small)


@subroutine()
def _softmax(work: _Workspace, n: int) -> None:
    logits, chance, scratch = work.logits, work.chance, work.scratch
    for i in range(n):
        scratch[0, i], scratch[1, i] = logits[0, i], 0.0
    for o in range(1, len(logits)):
        for i in range(n):
            scratch[0, i] = max(scratch[0, i], logits[o, i])
    for o in range(len(logits)):
        for i in range(n):
            chance[o, i] = exp_negative(np.float32(logits[o, i] - scratch[0, i]))
        for i in range(n):
            scratch[1, i] += chance[o, i]
    for o in range(len(logits)):
        for i in range(n):
            chance[o, i] /= scratch[1, i]


@subroutine()
def _gradient(work: _Workspace, y: Floats, size: int, weights: Floats) -> None:
    design, chance, error, n = work.design, work.chance, work.error, len(y)
    if len(weights) == 1:
        _logistic(work, n)
    else:
        _softmax(work, n)
    for o in range(len(weights)):
        code = 1.0 if len(weights) == 1 else float(o)
        for i in range(n):
            error[o, i] = chance[o, i] - (1.0 if y[i] == code else 0.0)
        for j in range(size):
            total = weights[o, j] * (1.0 if j else _INTERCEPT_PENALTY)
            for i in range(n):
                total += error[o, i] * design[j, i]
            work.gradient[o * size + j] = total


@subroutine()
def _hessian(work: _Workspace, n: int, size: int) -> None:
    """The lower triangle. Each block, for a pair of outputs, is symmetric in itself."""
    design, chance, scratch, hessian = work.design, work.chance, work.scratch, work.hessian
    for a in range(len(chance)):
        for b in range(a + 1):
            same = 1.0 if a == b else 0.0
            for j in range(0, size, 2):
                next_j = min(j + 1, size - 1)
                for i in range(n):
                    weight = chance[a, i] * (same - chance[b, i])
                    scratch[0, i], scratch[1, i] = weight * design[j, i], weight * design[next_j, i]
                for k in range(0, next_j + 1, 3):
                    _fill_tile(work, n, (j, next_j), k, (a * size, b * size))
        for j in range(size):
            hessian[a * size + j, a * size + j] += 1.0 if j else _INTERCEPT_PENALTY


@subroutine(inline=True)
def _fill_tile(
    work: _Workspace, n: int, lines: tuple[int, int], first: int, corner: tuple[int, int]
) -> None:
    """The two weighted columns in `scratch` times three columns, in one pass over the rows."""
    design, scratch, (top, left) = work.design, work.scratch, corner
    second, third = min(first + 1, lines[1]), min(first + 2, lines[1])
    a = b = c = d = e = f = 0.0
    for i in range(n):
        u, v = scratch[0, i], scratch[1, i]
        x, y, z = design[first, i], design[second, i], design[third, i]
        a, b, c, d, e, f = a + u * x, b + u * y, c + u * z, d + v * x, e + v * y, f + v * z
    for j, sums in ((lines[0], (a, b, c)), (lines[1], (d, e, f))):
        for k, total in ((first, sums[0]), (second, sums[1]), (third, sums[2])):
            work.hessian[top + j, left + k] = work.hessian[top + k, left + j] = total
