"""A block: the squared distances from a tile of queries, one a lane, to `BLOCK` reference rows.

It is a tuple of vectors that stays in registers. Each operation here is unrolled over the tuple.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from featurefront.compiling import intrinsic
from featurefront.neighbors.simd import (
    FLOATS,
    INTS,
    LANES,
    LLVM_TYPE,
    emit_address,
    emit_broadcast,
    emit_call,
    emit_load,
    emit_store,
)

BLOCK = 8
_BLOCK_TYPE = types.UniTuple(FLOATS, BLOCK)


def _emit_steps(builder: Any, address: Any, stride: int) -> list[Any]:
    return [builder.gep(address, [ir.IntType(64)(row * stride)]) for row in range(BLOCK)]


@intrinsic
def look_up(_: Any, table: Any, first_entry: Any, codes: Any, offset: Any) -> Any:
    """For each reference row, the vector of `table` that its code names."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = []
        for address in _emit_steps(builder, emit_address(context, builder, codes, *values[2:]), 1):
            entry = builder.add(values[1], builder.zext(builder.load(address), values[1].type))
            start = emit_address(context, builder, table, values[0], builder.mul(entry, entry.type(LANES)))
            vectors.append(emit_load(builder, start, FLOATS))
        return cgutils.pack_array(builder, vectors)

    return _BLOCK_TYPE(table, types.intp, codes, types.intp), emit


@intrinsic
def add(_: Any, block: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, value) for value in values), strict=True)
        return cgutils.pack_array(builder, [builder.fadd(*pair) for pair in pairs])

    return _BLOCK_TYPE(_BLOCK_TYPE, _BLOCK_TYPE), emit


@intrinsic
def add_squared_differences(_: Any, block: Any, queries: Any, references: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = _emit_steps(builder, emit_address(context, builder, references, *values[2:]), 1)
        sums = []
        for total, address in zip(cgutils.unpack_tuple(builder, values[0]), addresses, strict=True):
            difference = builder.fsub(values[1], emit_broadcast(builder, builder.load(address)))
            sums.append(emit_call(builder, "fmuladd", difference, difference, total))
        return cgutils.pack_array(builder, sums)

    return _BLOCK_TYPE(_BLOCK_TYPE, FLOATS, references, types.intp), emit


@intrinsic
def sift(_: Any, block: Any, smallest: Any) -> Any:
    """In each lane, take the least of `smallest` and the block. Returns the rest, and that least."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Floats that are not negative order as their bits do, and integer min and max are faster.
        least = builder.bitcast(values[1], LLVM_TYPE[INTS])
        rest = []
        for vector in cgutils.unpack_tuple(builder, values[0]):
            candidate = builder.bitcast(vector, LLVM_TYPE[INTS])
            less = builder.icmp_signed("<", candidate, least)
            rest.append(builder.bitcast(builder.select(less, least, candidate), LLVM_TYPE[FLOATS]))
            least = builder.select(less, candidate, least)
        parts = [cgutils.pack_array(builder, rest), builder.bitcast(least, LLVM_TYPE[FLOATS])]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.Tuple([_BLOCK_TYPE, FLOATS])(_BLOCK_TYPE, FLOATS), emit


@intrinsic
def store_block(_: Any, array: Any, offset: Any, block: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        addresses = _emit_steps(builder, emit_address(context, builder, array, *values[:2]), LANES)
        for address, vector in zip(addresses, cgutils.unpack_tuple(builder, values[2]), strict=True):
            emit_store(builder, address, vector)

    return types.none(array, types.intp, _BLOCK_TYPE), emit
