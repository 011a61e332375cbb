"""Vectors of 32-bit floats for compiled code. LLVM maps them to whatever the processor has: AVX, NEON or SSE.

They take + - * / with each other and with numbers. Nothing is fused or reordered, so every processor gets
the same bits.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Vector = Any
Vectors = Any
"""A pointer to vectors, indexed with no bounds check."""

LANES = 8
TILE = 4 * LANES
"""Wide enough to hide the cost of finding a node, and narrow enough to stay in registers."""
_CACHE_LINE_BYTES = 64


def aligned_zeros(*shape: int) -> Floats:
    """Only memory from here may be viewed as vectors: a load assumes that a vector is aligned to its size."""
    size = math.prod(shape)
    spare = np.zeros(size + TILE, np.float32)
    start = -spare.ctypes.data // 4 % TILE
    return spare[start : start + size].reshape(shape)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"float32x{width}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.FloatType(), vector.width))


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(picks))(picks))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: _VectorType) -> Any:
    if kind == vector:
        return value
    number = context.cast(builder, value, kind, types.float32)
    single = builder.insert_element(ir.VectorType(ir.FloatType(), 1)(None), number, ir.IntType(32)(0))
    return _shuffle(builder, single, single, [0] * vector.width)


def _elementwise(emit: Callable[[Any, Any, Any], Any], *functions: Any) -> None:
    """Let `functions` take a vector, and then a vector or a number."""

    def result_type(first: Any, second: Any) -> Any:
        fits = isinstance(first, _VectorType) and (second == first or isinstance(second, types.Number))
        return first if fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        second = _broadcast(context, builder, values[1], signature.args[1], signature.return_type)
        return emit(builder, values[0], second)

    for function in functions:
        type_callable(function)(lambda context: result_type)
        lower_builtin(function, _VectorType, _VectorType)(lower)
        lower_builtin(function, _VectorType, types.Number)(lower)


def _choice(comparison: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(comparison, x, y), x, y)


def _indicator(comparison: str) -> Callable[[Any, Any, Any], Any]:
    """1 where the comparison holds, and 0 elsewhere."""
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(comparison, x, y), x.type(1), x.type(0))


def maximum(first: Vector, second: Vector | float) -> Vector:
    return np.maximum(first, second)


def minimum(first: Vector, second: Vector | float) -> Vector:
    return np.minimum(first, second)


_elementwise(ir.IRBuilder.fadd, operator.add, operator.iadd)
_elementwise(ir.IRBuilder.fsub, operator.sub)
_elementwise(ir.IRBuilder.fmul, operator.mul)
_elementwise(ir.IRBuilder.fdiv, operator.truediv)
_elementwise(_indicator("<"), operator.lt)
_elementwise(_indicator(">="), operator.ge)
_elementwise(_choice(">"), maximum)
_elementwise(_choice("<"), minimum)


def _view(width: int) -> Callable[[Floats], Vectors]:
    pointer = types.CPointer(_VectorType(width))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        return builder.bitcast(array.data, context.get_value_type(pointer))

    view: Callable[[Floats], Vectors] = intrinsic(lambda typing, array: (pointer(array), emit))
    return view


def _zero(width: int) -> Callable[[], Vector]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return ir.VectorType(ir.FloatType(), width)(None)

    zero: Callable[[], Vector] = intrinsic(lambda typing: (_VectorType(width)(), emit))
    return zero


as_lanes, zero_lanes = _view(LANES), _zero(LANES)
as_tiles, zero_tile = _view(TILE), _zero(TILE)

# Interleaving within each half twice transposes the 4 by 4 blocks. Then the blocks change places.
_ZIP = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
_SWAP = [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]


def _transpose(typing: Any, source: Any, start: Any, step: Any, target: Any, to: Any, to_step: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def places(pointer: Any, first: Any, stride: Any) -> list[Any]:
            offsets = (builder.add(first, builder.mul(stride, stride.type(row))) for row in range(LANES))
            return [builder.gep(pointer, [offset]) for offset in offsets]

        rows = [builder.load(place) for place in places(*values[:3])]
        for apart, picks in (2, _ZIP), (1, _ZIP), (4, _SWAP):
            rows = [
                _shuffle(builder, rows[row & ~apart], rows[row | apart], picks[bool(row & apart)])
                for row in range(LANES)
            ]
        for row, place in zip(rows, places(*values[3:]), strict=True):
            builder.store(row, place)

    return types.void(source, types.intp, types.intp, target, types.intp, types.intp), emit


transpose: Callable[[Vectors, int, int, Vectors, int, int], None] = intrinsic(_transpose)
"""Of the 8 by 8 block `source[start::step]`, into `target[to::to_step]`. Both come from `as_lanes`."""


def _prefetch(typing: Any, pointer: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word, address = ir.IntType(32), ir.IntType(8).as_pointer()
        hint = builder.module.declare_intrinsic(
            "llvm.prefetch.p0", fnty=ir.FunctionType(ir.VoidType(), [address, word, word, word])
        )
        start = builder.bitcast(builder.gep(values[0], [values[1]]), address)
        for offset in range(0, 4 * TILE, _CACHE_LINE_BYTES):
            # For reading, into every level of the data cache.
            builder.call(hint, [builder.gep(start, [word(offset)]), word(0), word(3), word(1)])

    return types.void(pointer, types.intp), emit


prefetch: Callable[[Vectors, int], None] = intrinsic(_prefetch)
"""Start to fetch a tile from memory. It is only a hint, so the tile may lie past the end."""
