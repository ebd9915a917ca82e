"""How this package compiles its kernels."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba import extending, types

# Everything in fastmath except the promise that no value is NaN or infinite.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}


def kernel(*, fast: bool = False, inline: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function on first use, without the GIL, and cache it where that is possible.

    `fast` lets sums be reordered, which vectorises them and changes their last digits.
    Numba does not notice edits to a callee in another file: delete `__pycache__` after one.
    """
    options = {**_options(fast, inline), "nogil": True, "no_cfunc_wrapper": True}

    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no cache directory is writable
            return numba.njit(**options)(function)

    return compile_lazily


def subroutine(*, fast: bool = True, inline: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """As `kernel`, for a function that only kernels call. It compiles in less time."""
    return extending.register_jitable(**_options(fast, inline))


def _options(fast: bool, inline: bool) -> dict[str, Any]:
    fastmath = _FAST_MATH if fast else False
    return {"error_model": "numpy", "fastmath": fastmath, "forceinline": inline}


def _borrowed(_: Any, value: Any) -> Any:
    """An array, or a tuple of arrays, without its reference count. The caller keeps it alive.

    Numba counts references atomically at each call and slice, which can cost more than the
    arithmetic on a few hundred rows.
    """

    def strip(context: Any, builder: Any, kind: Any, item: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            parts = [
                strip(context, builder, part, builder.extract_value(item, at))
                for at, part in enumerate(cast(Any, kind).types)
            ]
            return context.make_tuple(builder, kind, parts)
        if not isinstance(kind, types.Array):
            return item
        at = context.data_model_manager[kind].get_field_position("meminfo")
        return builder.insert_value(item, item.type.elements[at](None), at)

    return value(value), lambda context, builder, _, items: strip(context, builder, value, items[0])


borrowed: Any = extending.intrinsic(_borrowed)
