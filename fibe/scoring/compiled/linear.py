"""What the linear engines share: warm starts, centred columns, and prediction."""

from collections.abc import Sequence

import numpy as np

from fibe.arrays import Floats, Ints, Subset
from fibe.scoring.compiled.jit import kernel, subroutine
from fibe.scoring.engine import Fits, pack_subsets


class LinearEngine:
    """An engine whose fits are coefficients. A subclass supplies `solve`."""

    def __init__(self, fits: Fits) -> None:
        self.fits = fits
        # Each fit's column means, noted as the columns are loaded.
        self.means = np.zeros((len(fits), len(fits.columns)))

    def solve(self, members: Ints, bounds: Ints, base: Ints) -> Floats:
        """Fit the packed subsets, on columns centred at `means`.

        Returns
        -------
        ndarray of shape (n_subsets, n_fits, n_outputs, 1 + size of the largest subset)
            The intercept, then a coefficient for each member.
        """
        raise NotImplementedError

    def predict(self, subsets: Sequence[Subset], base: Subset) -> Floats:
        fits, base_columns = self.fits, np.array(base, dtype=np.int64)
        members, bounds = pack_subsets(subsets)
        _put_base_first(members, bounds, base_columns)
        coefficients = self.solve(members, bounds, base_columns)
        outputs = np.empty((len(subsets), fits.n_outputs, len(fits.queries)))
        everywhere = np.empty(fits.columns.shape[1])
        _apply(
            fits.columns, fits.queries, fits.query_starts, members, bounds, coefficients,
            self.means, everywhere, outputs,
        )  # fmt: skip
        return outputs

    def solve_on_all_columns(self) -> tuple[Floats, Floats]:
        """The first fit's coefficients, as (n_outputs, n_columns), and its intercepts."""
        members = np.arange(len(self.fits.columns))
        solution = self.solve(members, np.array([0, len(members)]), members[:0])[0, 0]
        coefficients = solution[:, 1:].copy()
        return coefficients, solution[:, 0] - coefficients @ self.means[0]

    def blank_coefficients(self, bounds: Ints) -> Floats:
        """Zeros in the shape that `solve` returns."""
        width = 1 + int((bounds[1:] - bounds[:-1]).max())
        return np.zeros((len(bounds) - 1, len(self.fits), self.fits.n_outputs, width))

    def blank_design(self, width: int) -> Floats:
        """Room for the centred training columns of any one fit, after a row for the intercept."""
        starts = self.fits.starts
        return np.empty((width, int((starts[1:] - starts[:-1]).max())))


class WarmStartedEngine(LinearEngine):
    """A linear engine that iterates. A subclass supplies `solve_from_base`."""

    def __init__(self, fits: Fits) -> None:
        super().__init__(fits)
        self.base = np.empty(0, dtype=np.int64)
        self.base_fit = np.zeros((len(fits), fits.n_outputs, 1))

    def solve_from_base(self, members: Ints, bounds: Ints) -> Floats:
        """As `solve`, starting each fit from `base_fit`, the coefficients for `base`."""
        raise NotImplementedError

    def solve(self, members: Ints, bounds: Ints, base: Ints) -> Floats:
        if not np.array_equal(base, self.base):
            self.base_fit = self.solve_from_base(base, np.array([0, len(base)]))[0]
            self.base = base
        return self.solve_from_base(members, bounds)


@kernel()
def _put_base_first(members: Ints, bounds: Ints, base: Ints) -> None:
    """Reorder each subset, so that successive subsets keep their shared columns in place."""
    for subset in range(len(bounds) - 1):
        front = bounds[subset]
        for column in base:
            for at in range(front, bounds[subset + 1]):
                if members[at] == column:
                    members[at] = members[front]
                    members[front] = column
                    front += 1
                    break


@subroutine()
def load_columns(
    columns: Floats, rows: Ints, subset: Ints, design: Floats, loaded: Ints, means: Floats
) -> int:
    """Put the subset's centred training values in `design`, from its row 1 on.

    `loaded` says what each row of `design` holds; set it to -1 when `rows` changes. Notes each
    new column's mean in `means`, and returns the first row that had to be loaded.
    """
    n, first_new = len(rows), len(subset) + 1
    for j in range(len(subset), 0, -1):
        column = subset[j - 1]
        if loaded[j] == column:
            continue
        origin = columns[column, rows[0]]  # leaves a constant column at exactly 0
        for i in range(n):
            design[j, i] = columns[column, np.uint64(rows[i])] - origin
        total = 0.0
        for i in range(n):
            total += design[j, i]
        for i in range(n):
            design[j, i] -= total / n
        loaded[j], means[column], first_new = column, origin + total / n, j
    return first_new


@subroutine()
def start_from_base(subset: Ints, base: Ints, base_coefficients: Floats, start: Floats) -> None:
    """Copy the base's intercept and shared coefficients into `start`; new columns get 0."""
    start[0] = base_coefficients[0]
    for j in range(len(subset)):
        start[j + 1] = 0.0
        for b in range(len(base)):
            if base[b] == subset[j]:
                start[j + 1] = base_coefficients[b + 1]


@kernel(fast=True)
def _apply(
    columns: Floats,
    queries: Ints,
    query_starts: Ints,
    members: Ints,
    bounds: Ints,
    coefficients: Floats,
    means: Floats,
    everywhere: Floats,
    outputs: Floats,
) -> None:
    """Predict all rows, which vectorises, and then pick out the queries."""
    n_subsets, n_fits, n_outputs, _ = coefficients.shape
    for s in range(n_subsets):
        for f in range(n_fits):
            for o in range(n_outputs):
                intercept = coefficients[s, f, o, 0]
                for i in range(len(everywhere)):
                    everywhere[i] = intercept
                for j in range(bounds[s + 1] - bounds[s]):
                    column, weight = members[bounds[s] + j], coefficients[s, f, o, j + 1]
                    mean = means[f, column]
                    for i in range(len(everywhere)):
                        everywhere[i] += weight * (columns[column, i] - mean)
                for q in range(np.uint64(query_starts[f]), np.uint64(query_starts[f + 1])):
                    outputs[s, o, q] = everywhere[np.uint64(queries[q])]
