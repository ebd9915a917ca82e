"""Sixteen float32 numbers that compiled code handles as one value.

Numba vectorises plain loops, but not one that tracks where its maximum lies, and the set-up that
it puts around each loop rivals the work on a few hundred numbers. These functions emit LLVM's
portable vector instructions instead. Intrinsics can be called from compiled code only. In
arithmetic (``+``, ``-``, ``*`` and `maximum`) a plain number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from fibe.scoring.compiled.jit import subroutine

intrinsic: Any = extending.intrinsic  # its stub counts the typing context as an argument
Lanes = Any  # for annotations: only compiled code ever holds one
Singles = NDArray[np.float32]

WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_ROUNDER = 1.5 * 2**23  # Adding this rounds a float32 to a whole number, held in its last bits.
# 2**x on [-0.5, 0.5] as 1 + x * cubic(x), which is exact at 0.
_C1, _C2, _C3, _C4 = (
    np.polynomial.Chebyshev.interpolate(lambda x: (2**x - 1) / x, 3, domain=(-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef.astype(np.float32)
)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = _LanesType()


def aligned_zeros(size: int) -> Singles:
    """Zeros that start on a cache line, with slack for a loop that loads two tiles ahead."""
    room = np.zeros(size + 3 * WIDTH, dtype=np.float32)
    return room[-room.ctypes.data // room.itemsize % WIDTH :][:size]


@subroutine(fast=False, inline=True)
def whole_tiles(count: int) -> int:
    """Round up to a multiple of `WIDTH`."""
    return (count + WIDTH - 1) & -WIDTH


@intrinsic
def as_pointers(_: Any, record: Any) -> Any:
    """A named tuple with its C-contiguous arrays turned into bare pointers.

    Unlike a `borrowed` array, a pointer brings no call and no test for a negative index into a
    loop. It has no length and keeps nothing alive: convert only arguments that Python holds.
    """
    kinds = [types.CPointer(k.dtype) if isinstance(k, types.Array) else k for k in record]
    converted = types.BaseTuple.from_types(kinds, record.instance_class)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fields = [builder.extract_value(values[0], i) for i in range(len(record))]
        for i, kind in enumerate(record):
            if isinstance(kind, types.Array):
                fields[i] = context.make_array(kind)(context, builder, fields[i]).data
        return context.make_tuple(builder, converted, fields)

    return converted(record), generate


def _address(builder: Any, pointer: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [start]), _FLOATS.as_pointer())


def _bits(builder: Any, lanes: Any) -> Any:
    return builder.bitcast(lanes, _INTEGERS)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _repeat(builder: Any, number: Any) -> Any:
    empty = ir.VectorType(number.type, WIDTH)(None)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(emit: Callable[..., Any], *operands: Any, result: Any = _lanes) -> Any:
    """The signature and code of an intrinsic that is `emit(builder, *operands as lanes)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = [
            value
            if kind == _lanes
            else _repeat(builder, context.cast(builder, value, kind, types.float32))
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return builder.bitcast(emit(builder, *lanes), context.get_value_type(result))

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


@intrinsic
def load(_: Any, pointer: Any, start: Any) -> Any:
    """`WIDTH` numbers from a pointer to float32, from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(builder, *values), align=4)

    return _lanes(types.CPointer(types.float32), types.int64), generate


@intrinsic
def store(_: Any, pointer: Any, start: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(builder, *values[:2]), align=4)

    return types.void(types.CPointer(types.float32), types.int64, _lanes), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanewise(lambda builder, lanes: lanes, number)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger of the two in each lane; `b` where `a` is NaN."""
    return _lanewise(_larger, a, b)


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """The largest number in any lane."""

    def emit(builder: Any, value: Any) -> Any:
        while (count := value.type.count) > 1:
            half = ir.VectorType(ir.IntType(32), count // 2)
            low = builder.shuffle_vector(value, value, half(list(range(count // 2))))
            high = builder.shuffle_vector(value, value, half(list(range(count // 2, count))))
            value = _larger(builder, low, high)
        return value

    return _lanewise(emit, lanes, result=types.float32)


@intrinsic
def first_tags(_: Any) -> Any:
    """The positions 0 to `WIDTH` - 1, as bits."""
    return _lanewise(lambda builder: _INTEGERS(list(range(WIDTH))))


@intrinsic
def next_tags(_: Any, tags: Any) -> Any:
    """The positions that follow these."""
    return _lanewise(lambda builder, old: builder.add(_bits(builder, old), _INTEGERS(WIDTH)), tags)


@intrinsic
def tag(_: Any, lanes: Any, tags: Any, mask: Any) -> Any:
    """Overwrite the last bits of finite lanes with their positions, for a maximum to carry along.

    `mask` is a run of ones that covers any position.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kept = builder.and_(_bits(builder, values[0]), _repeat(builder, builder.not_(values[2])))
        return builder.bitcast(builder.or_(kept, _bits(builder, values[1])), _FLOATS)

    return _lanes(_lanes, _lanes, types.int32), generate


@subroutine(fast=False, inline=True)
def read_tag(number: np.float32, mask: int) -> int:
    """The position that `tag` wrote into a number."""
    return int(np.float32(number).view(np.int32)) & mask


@intrinsic
def rough_inverse_root(_: Any, lanes: Any) -> Any:
    """1 / sqrt(x) for x > 0, within 4%, by halving the exponent's bits."""

    def emit(builder: Any, value: Any) -> Any:
        return builder.sub(_INTEGERS(0x5F376430), builder.lshr(_bits(builder, value), _INTEGERS(1)))

    return _lanewise(emit, lanes)


@intrinsic
def _times_power_of_two(_: Any, lanes: Any, rounded: Any) -> Any:
    def emit(builder: Any, value: Any, power: Any) -> Any:
        return builder.add(_bits(builder, value), builder.shl(_bits(builder, power), _INTEGERS(23)))

    return _lanewise(emit, lanes, rounded)


@subroutine(fast=False, inline=True)
def split_power(x: Lanes) -> tuple[Lanes, Lanes]:
    """The first half of 2**x, for x <= 0. It levels off at 2**-60, clear of slow subnormals."""
    x = maximum(x, -60)
    rounded = x + _ROUNDER
    return rounded, x - (rounded - _ROUNDER)


@subroutine(fast=False, inline=True)
def raise_two(parts: tuple[Lanes, Lanes]) -> Lanes:
    """The second half of 2**x, within a relative 1e-5."""
    rounded, t = parts
    return _times_power_of_two(1 + t * (_C1 + t * (_C2 + t * (_C3 + t * _C4))), rounded)
