"""Support vector machines with an RBF kernel: SVC for two classes, and SVR.

Each fit starts from its own solution on the base subset, where most points already have the right
coefficient. That solution is always found from zero, so no answer depends on earlier calls. Fits
on the same points (one class against the rest) share a kernel.
"""

from collections.abc import Sequence

import numpy as np

from fibe.arrays import Floats, Ints, Subset
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.rbf_kernel import Kernel, make_kernel, reset_kernel, widen
from fibe.scoring.compiled.rbf_points import Points, find_points
from fibe.scoring.compiled.smo import Dual, make_dual, pose_class, pose_regression, solve
from fibe.scoring.engine import Fits, pack_subsets


class RbfEngine:
    """`SVC(C=1, gamma="scale")` with weights on C, or `SVR(C=1, gamma="scale", epsilon=0.1)`."""

    def __init__(self, fits: Fits) -> None:
        self._columns = fits.columns
        self._points = find_points(fits)
        self._room = make_kernel(self._points)
        self._dual = make_dual(self._room, fits.n_classes)
        self._twins = _first_twins(self._points)
        self._base: Subset = ()
        self._start = np.zeros(len(self._points.rows))

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        """Decision values or predictions; see `Engine.predict`."""
        if base != self._base:
            zeros = np.zeros_like(self._start)
            self._start = self._fit([base], zeros)[1] if base else zeros
            self._base = base
        return self._fit(subsets, self._start)[0]

    def _fit(self, subsets: Sequence[Subset], start: Floats) -> tuple[Floats, Floats]:
        """The outputs for every subset, and the coefficients for the last."""
        self._room = widen(self._room, subsets)
        out = np.empty((len(subsets), 1, len(self._points.of_queries)))
        coefficients = np.zeros_like(start)
        task = (self._room, self._dual, self._columns, self._points, self._twins)
        order = self._twins.argsort(kind="stable")
        _fit_all(*task, order, *pack_subsets(subsets), start, coefficients, out)
        return out, coefficients


def _first_twins(points: Points) -> Ints:
    """For each fit, the first that has the same kernel."""
    first: dict[bytes, int] = {}
    parts = map(slice, points.starts[:-1], points.starts[1:])
    keys = (points.rows[part].tobytes() + points.counts[part].tobytes() for part in parts)
    return np.array([first.setdefault(key, fit) for fit, key in enumerate(keys)], dtype=np.int64)


@kernel()
def _fit_all(
    room: Kernel,
    dual: Dual,
    columns: Floats,
    points: Points,
    twins: Ints,
    order: Ints,
    members: Ints,
    subset_starts: Ints,
    start: Floats,
    coefficients: Floats,
    out: Floats,
) -> None:
    for s in range(len(out)):
        subset = members[subset_starts[s] : subset_starts[s + 1]]
        for fit in order:
            first, n = points.starts[fit], points.n_training[fit]
            if twins[fit] == fit:
                rows = points.rows[first : points.starts[fit + 1]]
                reset_kernel(room, columns, subset, rows, points.counts[first : first + n])
            b, warm = coefficients[first : first + n], start[first:]
            targets, costs = points.targets[first:], points.costs[first:]
            for i in range(n):
                b[i] = warm[i]
                if dual.epsilon:
                    pose_regression(dual, i, targets[i], costs[i])
                else:
                    pose_class(dual, i, targets[i] == 1, costs[i])
            intercept = solve(room, len(subset), dual, b) + points.centres[fit]
            for query in range(points.query_starts[fit], points.query_starts[fit + 1]):
                out[s, 0, query] = dual.sums[points.of_queries[query]] + intercept
