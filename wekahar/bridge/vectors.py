"""A vector type for Numba, which does not vectorise loops as short as a network's layer.

LLVM fits these vectors to whatever registers the processor has.
"""

# mypy: disable-error-code="import-untyped, no-untyped-call, no-any-return"

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Numba's stubs expect callers to pass an intrinsic's first parameter, which Numba itself passes.
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic

LANES = 4
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)


class _VectorType(types.Type):
    """Numba's type for `LANES` float64 values that are computed together."""


_vector = _VectorType("wekahar.vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _spread(builder: Any, value: Any) -> Any:
    """Emit code that copies a number to every lane. A vector passes through."""
    if value.type == _DOUBLES:
        return value
    first = builder.insert_element(_DOUBLES(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    """Define an arithmetic operator between a vector and a vector or a number."""
    pairs = [(_vector, _vector), (_vector, types.float64), (types.float64, _vector)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (_spread(builder, arg) for arg in args)
        return getattr(builder, instruction)(left, right, flags=["contract"])

    type_callable(symbol)(lambda context: lambda a, b: _vector if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(symbol, *pair)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit code that points to the vector at the arguments (array, row, column)."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    item = cgutils.get_item_pointer(context, builder, kind, array, args[1:3])
    return builder.bitcast(item, _DOUBLES.as_pointer())


@_intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """Read `array[row, column : column + LANES]`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8, typ=_DOUBLES)

    return _vector(array, types.intp, types.intp), emit


@_intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Write `array[row, column : column + LANES]`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, types.intp, _vector), emit


@_intrinsic
def zeros(typing: Any) -> Any:
    """Make a vector of zeros."""
    return _vector(), lambda context, builder, signature, args: _DOUBLES(None)


@_intrinsic
def if_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Compute `then if left < right else otherwise` in each lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, *choices = (_spread(builder, arg) for arg in args)
        return builder.select(builder.fcmp_ordered("<", a, b), *choices)

    return _vector(left, right, then, otherwise), emit


@_intrinsic
def power_of_two(typing: Any, rounded: Any) -> Any:
    """Compute 2**n from a number whose lowest bits hold the biased n, by shifting them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.shl(builder.bitcast(args[0], _INTEGERS), _INTEGERS([52] * LANES))
        return builder.bitcast(bits, _DOUBLES)

    return _vector(_vector), emit
