"""Types used throughout the package."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Split = tuple[Ints, Ints]
Subset = tuple[int, ...]
Name = str | int  # of a column or a feature
