"""Small positive definite systems, for which a call to LAPACK costs more than the solve."""

import numpy as np

from fibe.arrays import Floats
from fibe.scoring.compiled.jit import subroutine


@subroutine()
def factor_rows(matrix: Floats, first: int, size: int) -> None:
    """Replace rows `first` to `size` of a lower triangle by those of its Cholesky factor.

    Earlier rows are factored already. The diagonal is stored inverted.
    """
    for i in range(first, size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            if j < i:
                matrix[i, j] = rest * matrix[j, j]
            else:  # rounding must not make a pivot vanish
                matrix[i, i] = 1 / np.sqrt(max(rest, 1e-14 * matrix[i, i]))


@subroutine()
def solve_factored(factor: Floats, size: int, right: Floats, solution: Floats) -> None:
    """Solve the system whose factor `factor_rows` made."""
    for i in range(size):
        rest = right[i]
        for k in range(i):
            rest -= factor[i, k] * solution[k]
        solution[i] = rest * factor[i, i]
    for i in range(size - 1, -1, -1):
        value = solution[i] * factor[i, i]
        solution[i] = value
        for k in range(i):
            solution[k] -= factor[i, k] * value
