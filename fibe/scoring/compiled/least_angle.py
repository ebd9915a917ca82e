"""The order in which lines enter least-angle regression, LASSO's close relative.

The fit moves towards least squares on the lines that are in, until another line is as
well correlated with the residual as they are. With several outcomes, a line's squared
correlations add up (Similä and Tikka, 2006).
"""

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.jit import kernel, subroutine

# With a smaller share of a standardised line's variance left, the lines that are in explain it.
_EXPLAINED = 1e-9
# Lines closer than this share are tied, and the earlier enters.
_TIE = 1e-9


def least_angle_order(lines: Floats, outcomes: Floats, hurdles: Floats) -> Ints:
    """The positions of centred lines as they enter, for centred outcomes on the same rows.

    The line that is k-th to enter needs a mean squared z against the residuals of more than
    ``hurdles[k]``. That of a useless line is 1 on average.
    """
    order = np.empty(min(len(hurdles), len(lines)), dtype=np.int64)
    covariances = np.empty((2, len(outcomes), len(lines)))
    factor, unexplained = np.empty((len(order), len(lines))), np.empty(len(lines))
    lines, outcomes = np.ascontiguousarray(lines), np.ascontiguousarray(outcomes)
    return order[: _enter(lines, outcomes, hurdles, covariances, factor, unexplained, order)]


@kernel(fast=True)
def _enter(
    lines: Floats,
    outcomes: Floats,
    hurdles: Floats,
    covariances: Floats,
    factor: Floats,
    unexplained: Floats,
    order: Ints,
) -> int:
    """Fill `order`, and return how many entered.

    `covariances` holds the lines' products with the residuals: now, and after least squares.
    `top` is the squared size of that product now, which all the lines that are in share.
    """
    now, after, floor = covariances[0], covariances[1], _EXPLAINED * lines.shape[1]
    residual, still_to_fit, line, top = 0.0, 0.0, -1, 0.0
    for o in range(len(outcomes)):
        residual += _dot(outcomes, o, outcomes, o)
    for j in range(len(lines)):
        unexplained[j], strength = _dot(lines, j, lines, j), 0.0
        for o in range(len(outcomes)):
            now[o, j] = after[o, j] = _dot(lines, j, outcomes, o)
            strength += now[o, j] ** 2
        if unexplained[j] > floor and strength > top * (1 + _TIE):
            line, top = j, strength
    for size in range(len(order)):
        if line < 0 or top <= hurdles[size] * (residual + still_to_fit):
            return size
        order[size] = line
        gain = _project_out(lines, line, size, factor, unexplained, after)
        line, left = _next_line(now, after, unexplained, top, floor)
        for o in range(len(outcomes)):
            for j in range(len(lines)):
                now[o, j] = after[o, j] + left * (now[o, j] - after[o, j])
        residual -= gain
        still_to_fit, top = (still_to_fit + gain) * left**2, top * left**2
    return len(order)


@subroutine(inline=True)
def _dot(first: Floats, a: int, second: Floats, b: int) -> float:
    total = 0.0
    for i in range(first.shape[1]):
        total += first[a, i] * second[b, i]
    return total


@subroutine()
def _project_out(
    lines: Floats, line: int, size: int, factor: Floats, unexplained: Floats, after: Floats
) -> float:
    """Add a line to the least-squares fit; returns the fall in its sum of squares."""
    length, gain = np.sqrt(unexplained[line]), 0.0
    for j in range(len(lines)):
        factor[size, j] = _dot(lines, j, lines, line) / length
    for earlier in range(size):
        shared = factor[earlier, line] / length
        for j in range(len(lines)):
            factor[size, j] -= shared * factor[earlier, j]
    for j in range(len(lines)):
        unexplained[j] -= factor[size, j] ** 2
    for o in range(len(after)):
        weight = after[o, line] / length
        gain += weight**2
        for j in range(len(lines)):
            after[o, j] -= weight * factor[size, j]
    return gain


@subroutine()
def _next_line(
    now: Floats, after: Floats, unexplained: Floats, top: float, floor: float
) -> tuple[int, float]:
    """The first line to catch up, or -1, and the share of the way to least squares then left.

    That share t solves ``|after + t (now - after)|² = t² top``.
    """
    line, latest = -1, 1e-6  # any closer, and the fit is exact but for rounding
    for j in range(len(unexplained)):
        a, b, c = -top, 0.0, 0.0
        for o in range(len(now)):
            change = now[o, j] - after[o, j]
            a, b, c = a + change**2, b + change * after[o, j], c + after[o, j] ** 2
        left = c / (np.sqrt(max(b * b - a * c, 0.0)) - b)
        if unexplained[j] > floor and left > latest * (1 + _TIE):
            line, latest = j, min(left, 1.0)
    return line, latest
