"""An exponential that vectorises, which the C library's does not."""

import numpy as np

from fibe.scoring.compiled.jit import kernel

_f = np.float32
_LOG2_E = _f(np.log2(np.e))
# Degree-5 Chebyshev interpolant of 2**x on [-0.5, 0.5].
_C0, _C1, _C2, _C3, _C4, _C5 = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 5, domain=(-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef.astype(_f)
)


@kernel(fast=True, inline=True)
def exp_negative(x: np.float32) -> np.float32:
    """exp(x) for x <= 0, within 3e-7. It levels off at 2**-60, clear of slow subnormals."""
    power = max(x * _LOG2_E, _f(-60))
    whole = np.rint(power)
    t = power - whole
    scale = np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)).view(np.float32)
    return scale * (_C0 + t * (_C1 + t * (_C2 + t * (_C3 + t * (_C4 + t * _C5)))))
