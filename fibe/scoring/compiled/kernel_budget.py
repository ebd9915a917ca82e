"""How much memory the RBF machines need, and the size past which they are refused.

A search holds two float32 matrices, of distances and of the kernel, which its fits and subsets use
in turn. All else grows only in proportion to the table.
"""

from math import isqrt

KERNEL_BUDGET = 2**30
_BYTES_PER_PAIR = 8
MAX_KERNEL_ROWS = isqrt(KERNEL_BUDGET // _BYTES_PER_PAIR)


def kernel_bytes(n_rows: int) -> int:
    """The memory to allow for the kernel matrices of one search on this many rows."""
    return _BYTES_PER_PAIR * int(n_rows) ** 2


def check_kernel_memory(n_rows: int) -> None:
    """Raise a ValueError if one search on this many rows would exceed `KERNEL_BUDGET` bytes."""
    if n_rows > MAX_KERNEL_ROWS:
        raise ValueError(
            f"A model with a Gaussian kernel compares every pair of rows, so it is limited to "
            f"{MAX_KERNEL_ROWS:,} rows ({KERNEL_BUDGET / 2**30:g} GB for each search), and this "
            f"search has {n_rows:,}. Use a linear model (linearSVC, linearSVR, logistic, ridge) "
            "or a forest (RandomForest, RegressionForest)."
        )
