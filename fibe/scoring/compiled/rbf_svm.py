"""Support vector machines with an RBF kernel: SVC for two classes, and SVR.

Each fit starts from its own solution on the base subset, where most points already have the right
coefficient. That solution is always found from zero, so no answer depends on earlier calls. Fits
on the same points (one class against the rest) share a kernel.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from fibe.arrays import Floats, Ints, Subset
from fibe.scoring.compiled.jit import kernel, subroutine
from fibe.scoring.compiled.lanes import as_pointers
from fibe.scoring.compiled.rbf_kernel import (
    Kernel,
    Shape,
    extend_base,
    make_kernel,
    reset_kernel,
)
from fibe.scoring.compiled.rbf_points import Points, find_points
from fibe.scoring.compiled.smo import Dual, make_dual, pose_class, pose_regression, solve
from fibe.scoring.engine import Fits, pack_subsets


class RbfEngine:
    """`SVC(C=1, gamma="scale")` with weights on C, or `SVR(C=1, gamma="scale", epsilon=0.1)`."""

    def __init__(self, fits: Fits) -> None:
        self._columns = fits.columns
        self._points = find_points(fits)
        self._room = make_kernel(self._points, len(fits.columns))
        self._dual = make_dual(self._room, fits.n_classes)
        self._twins = _first_twins(self._points)
        self._zeros = np.zeros(len(self._points.rows))
        self._starts: dict[Subset, Floats] = {}

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        """Decision values or predictions; see `Engine.predict`."""
        out = np.empty((len(subsets), 1, len(self._points.of_queries)))
        known = set(base)
        forward = np.array([len(s) == len(base) + 1 and known.issubset(s) for s in subsets], bool)
        added = [tuple(set(s) - known) for s in compress(subsets, forward)]
        if added:
            out[forward] = self._fit(added, self._start(base), base)[0]
        if others := list(compress(subsets, ~forward)):
            out[~forward] = self._fit(others, self._start(base) if base else self._zeros)[0]
        return out

    def _start(self, base: Subset) -> Floats:
        """The coefficients on the base. With no columns, the kernel is all ones."""
        if base not in self._starts:
            self._starts = {base: self._fit([base], self._zeros)[1]}
        return self._starts[base]

    def _fit(
        self, subsets: Sequence[Subset], start: Floats, base: Subset | None = None
    ) -> tuple[Floats, Floats]:
        """The outputs for every subset, and the coefficients for the last.

        With a `base`, each subset is just the one column to add to it.
        """
        out = np.empty((len(subsets), 1, len(self._points.of_queries)))
        final = np.zeros_like(start)
        task = (self._room, self._dual, self._columns, self._points, self._twins)
        _fit_all(*task, *pack_subsets([*subsets, base or ()]), base is not None, start, final, out)
        return out, final


def _first_twins(points: Points) -> Ints:
    """For each fit, the first that has the same kernel."""
    first: dict[bytes, int] = {}
    parts = map(slice, points.starts[:-1], points.starts[1:])
    keys = (points.rows[part].tobytes() + points.counts[part].tobytes() for part in parts)
    return np.array([first.setdefault(key, fit) for fit, key in enumerate(keys)], dtype=np.int64)


@kernel()
def _fit_all(
    kernel_room: Kernel,
    dual_room: Dual,
    columns: Floats,
    all_points: Points,
    twins: Ints,
    members: Ints,
    subset_starts: Ints,
    extending: bool,
    start: Floats,
    final: Floats,
    out: Floats,
) -> None:
    """Make every fit on every subset. The last of the packed subsets is the base."""
    room, dual, points = as_pointers(kernel_room), as_pointers(dual_room), as_pointers(all_points)
    for leader in range(len(twins)):
        if twins[leader] != leader:
            continue
        first = points.starts[leader]
        rows = all_points.rows[first : points.starts[leader + 1]]
        counts = all_points.counts[first : first + points.n_training[leader]]
        if extending:
            base = reset_kernel(room, columns, members[len(out) :], rows, counts, room.base)
        for s in range(len(out)):
            if extending:
                shape = extend_base(room, base, columns[members[s]], rows, counts)
            else:
                subset = members[subset_starts[s] : subset_starts[s + 1]]
                shape = reset_kernel(room, columns, subset, rows, counts, room.entries)
            for fit in range(leader, len(twins)):
                if twins[fit] == leader:
                    _fit_one(room, shape, dual, points, fit, start, final, out[s, 0])


@subroutine(fast=False)
def _fit_one(
    room: Kernel,
    shape: Shape,
    dual: Dual,
    points: Points,
    fit: int,
    start: Floats,
    final: Floats,
    out: Floats,
) -> None:
    first = points.starts[fit]
    for i in range(shape.n_training):
        dual.b[i] = start[first + i]
    for i in range(shape.n_training):
        if dual.epsilon:
            pose_regression(dual, i, points.targets[first + i], points.costs[first + i])
        else:
            pose_class(dual, i, points.targets[first + i] == 1, points.costs[first + i])
    intercept = solve(room, shape, dual) + points.centres[fit]
    for i in range(shape.n_training):
        final[first + i] = dual.b[i]
    for query in range(points.query_starts[fit], points.query_starts[fit + 1]):
        out[query] = dual.sums[points.of_queries[query]] + intercept
