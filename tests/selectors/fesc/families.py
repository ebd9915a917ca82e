"""Nine features in three families, whose clearest members are columns 1, 6 and 7."""

import numpy as np
from scipy.linalg import hadamard

_H = np.tile(hadamard(16), (5, 1))
_FAMILY = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2])
_NOISE = np.array([0.5, 0.1, 0.5, 0.5, 0.5, 0.5, 0.1, 0.5, 0.5])

FAMILIES = _H[:, 1 + _FAMILY] + _NOISE * _H[:, 4:13]
BOTH_HIGH = ((_H[:, 1] > 0) & (_H[:, 2] > 0)).astype(int)
