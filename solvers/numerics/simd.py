"""Sixteen f32 as one value in Numba, with + − × ÷. Left to itself, it keeps short loops scalar."""

import operator
import platform
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
_VECTOR, _INDEX = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)
# The bits of x86's MXCSR that take denormal numbers as zero.
NO_DENORMALS = 0x8040

# No fast-math beyond fused multiply-add: reordering sums would undo a difference form. Counting the
# references to each view of an array would take longer than the arithmetic.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract"}, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False,
}  # fmt: skip
entry = njit(cache=True, nogil=True, **_OPTIONS)
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
_INLINED: dict[str, Any] = _INNER | {"forceinline": True}
compiled, inlined = njit(**_INNER), njit(**_INLINED)


def aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a line of the cache, with room to read a vector beyond each end."""
    held = np.zeros((size := int(np.prod(shape))) + 3 * WIDTH, np.float32)
    first = WIDTH + -(held.ctypes.data // 4) % WIDTH
    return held[first : first + size].reshape(shape)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes("lanes")


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _Lanes, _Lanes)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=("contract",))
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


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
def widened(_: Any, array: Any, index: Any) -> Any:
    """From bytes."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), WIDTH).as_pointer()
        address = builder.bitcast(_address(context, builder, *call), kind)
        return builder.uitofp(builder.load(address, align=1), _VECTOR)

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
