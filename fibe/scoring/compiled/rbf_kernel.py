"""The RBF kernel of one fit on one subset, computed a row at a time as the solver asks for it.

It has a row for each training point and an entry for every point, so the rows that trained a
machine also predict with it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fibe.arrays import Flags, Floats, Ints, Subset
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.lanes import (
    ROUNDER,
    WIDTH,
    Lanes,
    load,
    maximum,
    spread,
    store,
    times_power_of_two,
)
from fibe.scoring.compiled.rbf_points import Points

Singles = NDArray[np.float32]

_STEP = 2 * WIDTH
_LOG2_E = float(np.log2(np.e))
# 2**x on [-0.5, 0.5] as 1 + x * cubic(x), so that a point's kernel with itself is exactly 1.
_C1, _C2, _C3, _C4 = (
    np.polynomial.Chebyshev.interpolate(lambda x: (2**x - 1) / x, 3, domain=(-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef.astype(np.float32)
)


class Kernel(NamedTuple):
    """Room for the kernel of any one fit. The matrices are flat, their rows `stride` apart."""

    features: Singles  # a row per column, scaled so that the kernel is 2**-(squared distance)
    entries: Singles
    ready: Flags  # the rows of `entries` that have been computed
    stride: int


def aligned_zeros(size: int) -> Singles:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    room = np.zeros(size + WIDTH, dtype=np.float32)
    return room[-room.ctypes.data // room.itemsize % WIDTH :][:size]


def make_kernel(points: Points) -> Kernel:
    """Make room for any of these fits, as yet on no columns."""
    n_training = points.n_training.max()
    stride = -(-int(np.diff(points.starts).max()) // _STEP) * _STEP
    entries = aligned_zeros(n_training * stride)
    return Kernel(aligned_zeros(0), entries, np.zeros(n_training, dtype=bool), stride)


def widen(room: Kernel, subsets: Sequence[Subset]) -> Kernel:
    """The same room, with space for the columns of any of these subsets."""
    size = max(map(len, subsets), default=0) * room.stride
    return room if size <= len(room.features) else room._replace(features=aligned_zeros(size))


@kernel(fast=True)
def _scale_gamma(columns: Floats, subset: Ints, rows: Ints, counts: Floats) -> float:
    """scikit-learn's gamma='scale': 1 / (columns * variance of all their training values)."""
    origin = columns[subset[0], rows[0]]
    n = total = squares = 0.0
    for column in subset:
        for i in range(len(counts)):
            value = columns[np.uint64(column), np.uint64(rows[i])] - origin
            n += counts[i]
            total += counts[i] * value
            squares += counts[i] * value * value
    variance = squares / n - (total / n) ** 2
    return 1 / (len(subset) * variance) if variance > 1e-300 else 1.0


@kernel()
def reset_kernel(room: Kernel, columns: Floats, subset: Ints, rows: Ints, counts: Floats) -> None:
    """Turn to the points `rows` on `subset`, taking gamma from those that `counts` counts."""
    scale = np.sqrt(_LOG2_E * _scale_gamma(columns, subset, rows, counts))
    for k in range(len(subset)):
        values, features = columns[subset[k]], room.features[k * room.stride :]
        origin = values[rows[0]]
        for i in range(len(rows)):
            features[i] = (values[np.uint64(rows[i])] - origin) * scale
    for i in range(len(room.ready)):
        room.ready[i] = False


@kernel(inline=True)
def _exp2_negative(x: Lanes) -> Lanes:
    """2**x for x <= 0. It levels off at 2**-60, clear of slow subnormals."""
    x = maximum(x, -60)
    rounded = x + ROUNDER
    t = x - (rounded - ROUNDER)
    return times_power_of_two(1 + t * (_C1 + t * (_C2 + t * (_C3 + t * _C4))), rounded)


@kernel(inline=True)
def find_row(room: Kernel, n_columns: int, point: int) -> int:
    """Where a training point's row starts in `entries`. The first request computes it."""
    features, entries, ready, stride = room
    row = point * stride
    if not ready[point]:
        ready[point] = True
        for start in range(0, stride, _STEP):
            left = right = spread(0)
            for k in range(n_columns):
                own = features[np.uint64(k * stride + point)]
                gap = load(features, k * stride + start) - own
                left = left - gap * gap
                gap = load(features, k * stride + start + WIDTH) - own
                right = right - gap * gap
            store(entries, row + start, _exp2_negative(left))
            store(entries, row + start + WIDTH, _exp2_negative(right))
    return row
