"""Vector types for Numba, over LLVM's portable vector operations.

A vector holds `LANES` values of float32, float64, int32 or bool. The arithmetic and comparison operators
work lane by lane, and a scalar operand stands for a vector full of it. Loads and stores take a contiguous
array and a flat offset, and check nothing.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from featurefront.compiling import intrinsic

_CHOSEN_FEATURES = config.CPU_FEATURES  # type: ignore[attr-defined]  # Numba sets it on import
_TARGET_FEATURES = get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES
LANES = 16 if "+avx512f" in _TARGET_FEATURES else 8


class Vector(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"Vector({element})")


FLOATS, DOUBLES, INTS, FLAGS = map(Vector, [types.float32, types.float64, types.int32, types.boolean])
_VECTOR_OF = {kind.element: kind for kind in (FLOATS, DOUBLES, INTS)}
_ELEMENTS = {FLOATS: ir.FloatType(), DOUBLES: ir.DoubleType(), INTS: ir.IntType(32), FLAGS: ir.IntType(1)}
LLVM_TYPE = {kind: ir.VectorType(element, LANES) for kind, element in _ELEMENTS.items()}


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, LLVM_TYPE[kind])


def emit_address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    # Code that uses vectors is unrolled by hand. LLVM's own unrolling would only make it slower to compile.
    builder.function.attributes.add("optsize")
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def emit_load(builder: Any, address: Any, kind: Vector) -> Any:
    return builder.load(builder.bitcast(address, LLVM_TYPE[kind].as_pointer()), align=4)


def emit_store(builder: Any, address: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=4)


def emit_broadcast(builder: Any, scalar: Any) -> Any:
    blank = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(LLVM_TYPE[INTS], None))


def emit_call(builder: Any, name: str, *operands: Any) -> Any:
    """Call one of LLVM's float functions on whole vectors."""
    signature = ir.FunctionType(LLVM_TYPE[FLOATS], [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, operands)


def emit_in_order(builder: Any, first: Any, second: Any) -> list[Any]:
    """The lesser and the greater. Floats that are not negative order as their bits do, which is faster."""
    first, second = (builder.bitcast(vector, LLVM_TYPE[INTS]) for vector in (first, second))
    less = builder.icmp_signed("<", first, second)
    ordered = builder.select(less, first, second), builder.select(less, second, first)
    return [builder.bitcast(vector, LLVM_TYPE[FLOATS]) for vector in ordered]


def _emit_as(context: Any, builder: Any, value: Any, given: Any, kind: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    return emit_broadcast(builder, context.cast(builder, value, given, kind.element))


def _kind_of(left: Any, right: Any) -> Vector:
    return left if isinstance(left, Vector) else right


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    kind = _VECTOR_OF[array.dtype]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_load(builder, emit_address(context, builder, array, *values), kind)

    return kind(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _emit_as(context, builder, values[2], value, _VECTOR_OF[array.dtype])
        emit_store(builder, emit_address(context, builder, array, *values[:2]), vector)

    return types.none(array, types.intp, value), emit


@intrinsic
def broadcast(_: Any, scalar: Any) -> Any:
    kind = FLOATS if isinstance(scalar, types.Float) else INTS

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _emit_as(context, builder, values[0], scalar, kind)

    return kind(scalar), emit


@intrinsic
def where(_: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    kind = _kind_of(chosen, otherwise)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(
            values[0],
            _emit_as(context, builder, values[1], chosen, kind),
            _emit_as(context, builder, values[2], otherwise, kind),
        )

    return kind(FLAGS, chosen, otherwise), emit


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit_call(builder, "sqrt", values[0])

    return FLOATS(FLOATS), emit


@intrinsic
def as_doubles(_: Any, whole: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sitofp(values[0], LLVM_TYPE[DOUBLES])

    return DOUBLES(INTS), emit


@intrinsic
def bits(_: Any, flags: Any) -> Any:
    """The flags as an integer, which is 0 when none is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(FLAGS), emit


def _define(function: Any, instruction: str) -> None:
    """Emitted in place. With `overload`, Numba would compile a function for each pair of operand types."""
    compares = not instruction[0].isalpha()

    def result_type(left, right):  # type: ignore[no-untyped-def]  # Numba reads this signature
        kind = _kind_of(left, right)
        return (FLAGS if compares else kind) if isinstance(kind, Vector) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = _kind_of(*signature.args)
        operands = [
            _emit_as(context, builder, *pair, kind) for pair in zip(values, signature.args, strict=True)
        ]
        is_float = isinstance(kind.element, types.Float)
        if compares:
            return (builder.fcmp_ordered if is_float else builder.icmp_signed)(instruction, *operands)
        return getattr(builder, f"f{instruction}" if is_float else instruction)(*operands)

    type_callable(function)(lambda context: result_type)
    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *operands)(emit)


for _function, _instruction in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.truediv: "div",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}.items():
    _define(_function, _instruction)
