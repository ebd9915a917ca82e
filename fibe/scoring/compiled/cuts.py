"""The passes over one node's rows that grow a tree. None of them branches on the data.

Gini impurity is the squared error of the class indicators, so one criterion serves regression and
any number of classes.

A *cut* is one integer: the leading bits of its gain, then its place, counted downwards. The largest
is thus the best and leftmost, and gains that differ only by rounding are ties.
"""

import numpy as np
from numpy.typing import NDArray

from fibe.arrays import Floats
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.presorted import Rows, Values

Sides = NDArray[np.uint8]

NO_CUT = -1
LOW_BITS = (1 << 28) - 1
# scikit-learn does not cut between values that are closer than this.
_LEAST_GAP = np.float32(1e-7)


@kernel(inline=True)
def best_cut(
    rows: Rows,
    values: Values,
    weights: Floats,
    responses: Floats,
    total: float,
    means: Floats,
    squares: Floats,
) -> int:
    """The best cut among `rows`, which rise in value and have this `total` weight and `means`.

    The gain is the left side's squared excess over the means, divided by both sides' weights.
    `squares` is scratch space that starts as zeros.
    """
    n_places = len(rows) - 1
    for output in range(1, len(responses)):
        mean, excess = means[output], 0.0
        for i in range(n_places):
            excess += weights[rows[i]] * (responses[output, rows[i]] - mean)
            squares[i] = excess * excess + (squares[i] if output > 1 else 0.0)
    # Boosting leaves weights so small that the right side's could round to zero or less.
    total += 1e-13 * total
    mean, left, excess = means[0], 0.0, 0.0
    best = NO_CUT
    for i in range(n_places):
        row = rows[i]
        left += weights[row]
        excess += weights[row] * (responses[0, row] - mean)
        gain = (excess * excess + squares[i]) / (left * (total - left))
        cut = int(np.float64(gain).view(np.int64) | LOW_BITS) - i
        tied = values[rows[i + 1]] <= values[row] + _LEAST_GAP
        best = max(best, NO_CUT if tied else cut)
    return best


@kernel(inline=True)
def count_left(cut: int) -> int:
    """How many rows a cut sends left."""
    return LOW_BITS - (cut & LOW_BITS) + 1


@kernel(inline=True)
def keep_weighted(rows: Rows, weights: Floats, out: Rows) -> None:
    """Copy the rows of positive weight."""
    n_kept = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        out[n_kept] = row
        n_kept += np.uint64(weights[row] > 0)


@kernel(inline=True)
def divide(rows: Rows, sides: Sides, n_left: int, out: Rows) -> None:
    """Copy the `n_left` rows of side 0, then those of side 1, each in their order."""
    n_right = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        side = np.uint64(sides[row])
        out[np.uint64(n_left) + n_right if side else np.uint64(i) - n_right] = row
        n_right += side
