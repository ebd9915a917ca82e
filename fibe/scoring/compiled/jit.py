"""How this package compiles its kernels."""

from collections.abc import Callable
from typing import Any

import numba

# Everything in fastmath except the promise that no value is NaN or infinite.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}


def kernel(*, fast: bool = False, inline: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function on first use, without the GIL, and cache it where that is possible.

    `fast` lets sums be reordered, which vectorises them and changes their last digits.
    Numba does not notice edits to a callee in another file: delete `__pycache__` after one.
    """
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": _FAST_MATH if fast else False,
        "forceinline": inline,
        "no_cfunc_wrapper": True,
    }

    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no cache directory is writable
            return numba.njit(**options)(function)

    return compile_lazily
