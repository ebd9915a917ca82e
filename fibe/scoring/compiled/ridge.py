"""Ridge regression. Successive subsets share most of their Cholesky factor."""

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.cholesky import factor_rows, solve_factored
from fibe.scoring.compiled.jit import kernel, subroutine
from fibe.scoring.compiled.linear import LinearEngine, load_columns

ALPHA = 1.0


class RidgeEngine(LinearEngine):
    """`Ridge(alpha=1)`."""

    def solve(self, members: Ints, bounds: Ints, base: Ints) -> Floats:
        fits, coefficients = self.fits, self.blank_coefficients(bounds)
        width = coefficients.shape[-1]
        _fit_all(
            fits.columns, fits.rows, fits.targets, fits.starts, members, bounds, self.means,
            self.blank_design(width), np.empty(width, np.int64), np.empty((width, width)),
            np.empty(width), coefficients,
        )  # fmt: skip
        return coefficients


@kernel(fast=True)
def _fit_all(
    columns: Floats,
    rows: Ints,
    targets: Floats,
    starts: Ints,
    members: Ints,
    bounds: Ints,
    means: Floats,
    design: Floats,
    loaded: Ints,
    factor: Floats,
    moments: Floats,
    coefficients: Floats,
) -> None:
    for f in range(len(starts) - 1):
        train, y = rows[starts[f] : starts[f + 1]], targets[starts[f] : starts[f + 1]]
        loaded[:] = -1
        design[0] = 1.0
        _add_equations(design, y, 0, 1, factor, moments)
        for s in range(len(bounds) - 1):
            subset = members[bounds[s] : bounds[s + 1]]
            size = len(subset) + 1
            first_new = load_columns(columns, train, subset, design, loaded, means[f])
            loaded[size:] = -1  # their rows of the factor depend on the rows above
            _add_equations(design, y, first_new, size, factor, moments)
            solve_factored(factor, size, moments, coefficients[s, f, 0])


@subroutine()
def _add_equations(
    design: Floats, y: Floats, first: int, size: int, factor: Floats, moments: Floats
) -> None:
    """Form and factor the normal equations from row `first` on. The intercept is not penalised."""
    for j in range(first, size):
        for k in range(j + 1):
            product = ALPHA if k == j and j > 0 else 0.0
            for i in range(len(y)):
                product += design[j, i] * design[k, i]
            factor[j, k] = product
        moment = 0.0
        for i in range(len(y)):
            moment += design[j, i] * y[i]
        moments[j] = moment
    factor_rows(factor, first, size)
