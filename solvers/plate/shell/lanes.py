"""Sixteen f32 as one value in Numba, which leaves loops this short scalar, or out of registers."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_VECTOR, _INDEX = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)
# The bits of x86's MXCSR that take denormal numbers as zero.
NO_DENORMALS = 0x8040


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes("lanes")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, **options)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=4)

    return _LANES(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def every(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))

    return _LANES(types.float32), emit


@intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    """By its place in memory, with none of the checks for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.load(builder.gep(data, [arguments[1]]))

    return array.dtype(array, types.intp), emit


@intrinsic
def fused(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{WIDTH}f32", _VECTOR, *arguments)

    return _LANES(_LANES, _LANES, _LANES), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name, zero = f"llvm.vector.reduce.fadd.v{WIDTH}f32", ir.FloatType()(-0.0)
        return _call(builder, name, zero.type, zero, arguments[0], fastmath=("reassoc",))

    return types.float32(_LANES), emit


@intrinsic
def float_mode(_: Any, kept: Any, added: Any) -> Any:
    """Change this thread's MXCSR, and return what it was. Only x86 is slow on denormal numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return _INDEX(0)
        word = cgutils.alloca_once(builder, _INDEX)
        address = builder.bitcast(word, cgutils.voidptr_t)
        _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), address)
        before = builder.load(word)
        builder.store(builder.or_(builder.and_(before, arguments[0]), arguments[1]), word)
        _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), address)
        return before

    return types.int32(types.int32, types.int32), emit
