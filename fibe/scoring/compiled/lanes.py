"""Sixteen float32 numbers that compiled code handles as one value.

Numba vectorises plain loops, but not one that tracks where its maximum lies, and the set-up that
it puts around each loop rivals the work on a few hundred numbers. These functions emit LLVM's
portable vector instructions instead. They can be called from compiled code only. Wherever one
takes lanes it also takes a number, which then fills every lane; so do ``+``, ``-`` and ``*``.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic  # its stub counts the typing context as an argument
Lanes = Any  # for annotations: only compiled code ever holds one
WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = _LanesType()


def _as_lanes(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _lanes:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(emit: Callable[..., Any], *operands: Any, result: Any = _lanes) -> Any:
    """The signature and code of an intrinsic that is `emit(builder, *operands as lanes)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

    return result(*operands), generate


def _overload_arithmetic(symbol: Any, instruction: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=("contract",))

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanewise(emit, a, b)

    @overload(symbol, jit_options={"forceinline": True})
    def choose(a, b):  # type: ignore[no-untyped-def]  # Numba compares it with the lambda
        return (lambda a, b: apply(a, b)) if _lanes in (a, b) else None


_overload_arithmetic(operator.add, "fadd")
_overload_arithmetic(operator.sub, "fsub")
_overload_arithmetic(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _FLOATS.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`WIDTH` numbers of a C-contiguous float32 array, from the flat position `start`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _lanes(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.int64, _lanes), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanewise(lambda builder, lanes: lanes, number)


@intrinsic
def positions(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return _lanewise(lambda builder: _FLOATS([float(lane) for lane in range(WIDTH)]))


def _choose(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""
    return _lanewise(_choose, a, b, then, otherwise)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger of the two in each lane."""
    return _lanewise(lambda builder, a, b: _choose(builder, a, b, a, b), a, b)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest number in any lane."""

    def emit(builder: Any, value: Any) -> Any:
        while (count := value.type.count) > 1:
            half = ir.VectorType(ir.IntType(32), count // 2)
            low = builder.shuffle_vector(value, value, half(list(range(count // 2))))
            high = builder.shuffle_vector(value, value, half(list(range(count // 2, count))))
            value = _choose(builder, low, high, low, high)
        return builder.extract_element(value, ir.IntType(32)(0))

    return _lanewise(emit, lanes, result=types.float32)


@intrinsic
def rough_inverse_root(_: Any, lanes: Any) -> Any:
    """1 / sqrt(x) within 4%, by halving the exponent's bits. Large but finite at 0."""

    def emit(builder: Any, value: Any) -> Any:
        halved = builder.lshr(builder.bitcast(value, _INTEGERS), _INTEGERS(1))
        return builder.bitcast(builder.sub(_INTEGERS(0x5F376430), halved), _FLOATS)

    return _lanewise(emit, lanes)


ROUNDER = 1.5 * 2**23  # Adding this rounds a float32 to a whole number, held in its last bits.


@intrinsic
def times_power_of_two(_: Any, lanes: Any, rounded: Any) -> Any:
    """lanes * 2**n, where `rounded` is n + `ROUNDER`. The result must be a normal number."""

    def emit(builder: Any, value: Any, power: Any) -> Any:
        exponent = builder.shl(builder.bitcast(power, _INTEGERS), _INTEGERS(23))
        return builder.bitcast(builder.add(builder.bitcast(value, _INTEGERS), exponent), _FLOATS)

    return _lanewise(emit, lanes, rounded)
