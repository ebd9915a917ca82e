"""The RBF kernel of one fit on one subset.

It has a row for each training point and an entry for every point, so the rows that trained a
machine also predict with it. Points are centred and scaled so that an entry is 2 to the *power*
-|x - z|² / 2 = x.z - x.x / 2 - z.z / 2. Powers are computed all at once, from *tiles* of `WIDTH`
points: their values, column after column, and then their -x.x / 2. A row is raised only when the
solver first asks for it.

Squared distances add up over columns. So a forward step keeps the powers of its base, and each
candidate rescales them to its own gamma and adds one term.

Compiled functions take a `Kernel` through `as_pointers`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.jit import subroutine
from fibe.scoring.compiled.lanes import (
    WIDTH,
    Lanes,
    Singles,
    aligned_zeros,
    load,
    raise_two,
    split_power,
    spread,
    store,
    whole_tiles,
)
from fibe.scoring.compiled.rbf_points import Points

_LOG2_E = float(np.log2(np.e))
_MIRROR_FROM = 16  # With this many columns, copying a power across the diagonal beats computing it.


class Kernel(NamedTuple):
    """Room for the kernel of any one fit."""

    entries: Singles
    ready: NDArray[np.int8]  # the rows of `entries` that have been raised
    base: Singles  # the powers that `extend_base` builds on
    added: Singles  # the column that it adds to them
    tiles: Singles
    values: Floats  # each column, centred
    means: Floats
    variances: Floats
    listed: Ints  # the rows that `add_rows` is adding


class Shape(NamedTuple):
    """What a room holds at present."""

    n_columns: int
    n_training: int
    stride: int  # the number of points, rounded up to whole tiles
    scale: float  # the factor on the centred values
    powers: Singles  # `base`, or `entries` when rows are raised in place
    weight: float  # the factor on those powers


def make_kernel(points: Points, n_columns: int) -> Kernel:
    """Make room for any of these fits. Only the pages that come to be used take up memory."""
    stride = whole_tiles(int(np.diff(points.starts).max()))
    size = whole_tiles(int(points.n_training.max())) * stride
    return Kernel(
        entries=aligned_zeros(size),
        ready=np.zeros(stride, dtype=np.int8),
        base=aligned_zeros(size),
        added=aligned_zeros(stride),
        tiles=aligned_zeros((n_columns + 1) * stride),
        values=np.zeros(n_columns * stride),
        means=np.zeros(n_columns),
        variances=np.zeros(n_columns),
        listed=np.zeros(stride, dtype=np.int64),
    )


@subroutine()
def _read_column(room: Kernel, k: int, column: Floats, rows: Ints, counts: Floats) -> None:
    """Centre a column of the table into place `k`, and note its moments."""
    values, first = room.values, k * whole_tiles(len(rows))
    origin = column[rows[0]]  # so that a constant column has no variance at all
    for i in range(len(rows)):
        values[first + i] = column[np.uint64(rows[i])] - origin
    n = total = squares = 0.0
    for i in range(len(counts)):
        n += counts[i]
        total += counts[i] * values[first + i]
    for i in range(whole_tiles(len(rows))):
        values[first + i] = values[first + i] - total / n if i < len(rows) else 0.0
    for i in range(len(counts)):
        squares += counts[i] * values[first + i] * values[first + i]
    room.means[k], room.variances[k] = origin + total / n, squares / n


@subroutine(fast=False)
def _begin(room: Kernel, n_columns: int, n_training: int) -> float:
    """Forget all rows, and return the scale for scikit-learn's gamma='scale'.

    That is 1 / (columns * variance of all their training values together).
    """
    for i in range(n_training):
        room.ready[i] = 0
    shift = total = 0.0
    for k in range(n_columns):
        shift += (room.means[k] - room.means[0]) / n_columns
    for k in range(n_columns):
        gap = room.means[k] - room.means[0] - shift
        total += room.variances[k] + gap * gap
    return np.sqrt(2 * _LOG2_E / total) if total > 1e-300 else 1.0


@subroutine(fast=False)
def reset_kernel(
    room: Kernel, columns: Floats, subset: Ints, rows: Ints, counts: Floats, powers: Singles
) -> Shape:
    """Turn to the points `rows` on `subset`, of which the first train `counts` times each.

    The `powers` go to `room.base` if `extend_base` is to follow, otherwise to `room.entries`.
    """
    n_columns, stride = len(subset), whole_tiles(len(rows))
    for k in range(n_columns):
        _read_column(room, k, columns[subset[k]], rows, counts)
    scale = _begin(room, n_columns, len(counts))
    for start in range(0, stride, WIDTH):
        tile, norms = start * (n_columns + 1), spread(0)
        for k in range(n_columns):
            for lane in range(WIDTH):
                room.tiles[tile + k * WIDTH + lane] = room.values[k * stride + start + lane] * scale
            x = load(room.tiles, tile + k * WIDTH)
            norms = norms + x * x
        store(room.tiles, tile + n_columns * WIDTH, norms * -0.5)
        store(room.added, start, spread(0))
    shape = Shape(n_columns, len(counts), stride, scale, powers, 1.0)
    _find_powers(room.tiles, shape)
    return shape


@subroutine(fast=False)
def extend_base(room: Kernel, base: Shape, column: Floats, rows: Ints, counts: Floats) -> Shape:
    """Turn to the `base` that the room was last reset to, and one more column."""
    _read_column(room, base.n_columns, column, rows, counts)
    scale = _begin(room, base.n_columns + 1, base.n_training)
    for i in range(base.stride):
        room.added[i] = room.values[base.n_columns * base.stride + i] * (scale * 0.5**0.5)
    weight = min((scale / base.scale) * (scale / base.scale), 1e30)
    return Shape(base.n_columns + 1, base.n_training, base.stride, scale, base.powers, weight)


@subroutine(fast=False)
def _find_powers(tiles: Singles, shape: Shape) -> None:
    powers, stride = shape.powers, shape.stride
    for top in range(0, shape.n_training, WIDTH):
        first = top if shape.n_columns >= _MIRROR_FROM else 0
        for start in range(first, stride, WIDTH):
            for lane in range(0, WIDTH, 4):
                _find_block(tiles, shape, top, lane, start)
        for start in range(0, first, WIDTH):
            for i in range(WIDTH):
                for j in range(WIDTH):
                    powers[(top + i) * stride + start + j] = powers[(start + j) * stride + top + i]


@subroutine(fast=False, inline=True)
def _find_block(tiles: Singles, shape: Shape, top: int, lane: int, start: int) -> None:
    """The powers between the four points from `top + lane` and the tile at `start`."""
    own, tile = top * (shape.n_columns + 1) + lane, start * (shape.n_columns + 1)
    last = shape.n_columns * WIDTH
    x = load(tiles, tile + last)
    a, b = x + tiles[own + last], x + tiles[own + last + 1]
    c, d = x + tiles[own + last + 2], x + tiles[own + last + 3]
    for k in range(0, last, WIDTH):
        x = load(tiles, tile + k)
        a, b = a + x * tiles[own + k], b + x * tiles[own + k + 1]
        c, d = c + x * tiles[own + k + 2], d + x * tiles[own + k + 3]
    corner = (top + lane) * shape.stride + start
    store(shape.powers, corner, a)
    store(shape.powers, corner + shape.stride, b)
    store(shape.powers, corner + 2 * shape.stride, c)
    store(shape.powers, corner + 3 * shape.stride, d)


@subroutine(fast=False, inline=True)
def _power(added: Singles, shape: Shape, row: int, own: float, start: int) -> Lanes:
    gap = load(added, start) - own
    return load(shape.powers, row + start) * shape.weight - gap * gap


@subroutine(fast=False)
def _raise_row(room: Kernel, shape: Shape, point: int) -> None:
    """Three tiles are under way at once, so that the processor need not wait on any."""
    row, own = point * shape.stride, room.added[point]
    parts = split_power(_power(room.added, shape, row, own, 0))
    power = _power(room.added, shape, row, own, WIDTH)
    for start in range(0, shape.stride, WIDTH):
        store(room.entries, row + start, raise_two(parts))
        parts = split_power(power)
        power = _power(room.added, shape, row, own, start + 2 * WIDTH)
    room.ready[point] = 1


@subroutine(fast=False, inline=True)
def find_row(room: Kernel, shape: Shape, point: int) -> int:
    """Where a training point's row starts in `entries`. The first request computes it."""
    if not room.ready[point]:
        _raise_row(room, shape, point)
    return point * shape.stride


@subroutine(fast=False)
def add_rows(room: Kernel, shape: Shape, weights: Floats, sums: Singles, first: int) -> None:
    """Add each training point's row, times its weight, to the `sums` from tile edge `first` on."""
    entries, listed, count = room.entries, room.listed, 0
    for i in range(shape.n_training):
        listed[count] = i
        count += weights[i] != 0
    for at in range(0, count, 2):
        i, j = listed[at], listed[min(at + 1, count - 1)]
        row_i, row_j = find_row(room, shape, i), find_row(room, shape, j)
        by_i, by_j = weights[i], weights[j] * (j != i)
        for start in range(first, shape.stride, WIDTH):
            total = load(sums, start) + load(entries, row_i + start) * by_i
            store(sums, start, total + load(entries, row_j + start) * by_j)
