"""The operators on tensors, with TensorFlow's node names: ``x * 2`` adds ``mul/y`` and ``mul``.

Unlike the functions, an operator gives a host value the tensor's dtype on whichever side it stands.
"""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError
from tfsh.graph.calls import builds
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import float32
from tfsh.graph.nodes import Tensor, Variable
from tfsh.ops.core.conversion import convert, spelling, suggest_cast
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.math import arithmetic, logic, matrices
from tfsh.ops.math import unary as unary_ops

# The name of each operator's node, and its function. These modules import one another, so it is looked up late.
_ARITHMETIC = {
    "+": ("add", arithmetic, "add"),
    "-": ("sub", arithmetic, "subtract"),
    "*": ("mul", arithmetic, "multiply"),
    "/": ("truediv", arithmetic, "truediv"),
    "//": ("floordiv", arithmetic, "floordiv"),
    "%": ("mod", arithmetic, "mod"),
    "**": ("pow", arithmetic, "pow_"),
    "@": ("matmul", matrices, "matmul"),
    "&": ("and", logic, "logical_and"),
    "|": ("or", logic, "logical_or"),
}
_COMPARISONS = {
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
    "==": "equal",
    "!=": "not_equal",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPERANDS = (Tensor, Variable)


@builds
def binary(symbol: str, a: Any, b: Any) -> Tensor:
    """Add the node for ``a SYMBOL b``, where at least one side is a tensor or a variable."""
    if symbol in _COMPARISONS:
        return _compare(symbol, a, b)
    name, family, builder = _ARITHMETIC[symbol]
    graph = default_graph()
    scopes, outer = graph.scopes, graph.scopes.name
    scopes.name = scope = graph.scope_name(name)
    try:
        if isinstance(a, _OPERANDS):
            b = b if isinstance(b, Tensor) else _beside(b, "y", a)
        else:
            a = _beside(a, "x", convert(b, "y"))
        try:
            return getattr(family, builder).__wrapped__(a, b, name=scope)  # The operator has come through the door.
        except TfshTypeError as error:
            if symbol in ("&", "|"):
                error.help = (
                    f"`{symbol}` joins conditions, and each needs its own parentheses: `(x > 0) {symbol} (x < 1)`"
                )
                error.suggest()
            raise
    finally:
        scopes.name = outer


def _compare(symbol: str, a: Any, b: Any) -> Tensor:
    if not isinstance(a, _OPERANDS):
        symbol, a, b = _MIRRORED.get(symbol, symbol), b, a
    try:
        return getattr(logic, _COMPARISONS[symbol])(a, b)
    except TfshTypeError as error:
        _blame(error, b, a)
        raise


def _beside(value: Any, name: str, tensor: Tensor | Variable) -> Tensor:
    """The other operand, as a tensor of this one's dtype."""
    try:
        return convert(value, name, tensor.dtype.base_dtype)
    except TfshTypeError as error:
        _blame(error, value, tensor)
        raise


def _blame(error: TfshTypeError, value: Any, tensor: Any) -> None:
    """Say which tensor decided the dtype that a host value could not take."""
    if error.name != "dtype-mismatch" or error.remarks or not isinstance(tensor, _OPERANDS):
        return
    dtype = tensor.dtype.base_dtype
    error.about(tensor, f"is {dtype.name}, so the other side must be too")
    if isinstance(value, str):
        error.help = (
            f"a tensor has no value to show until a run; write `print({value.strip()[:20]!r}, run {spelling(tensor)})`"
        )
    elif isinstance(value, int | float) and not dtype.is_floating and dtype.numpy.kind != "O":
        error.help = f"dtypes never mix by themselves; write `cast({spelling(tensor)}, f32)`"
        suggest_cast(error, tensor, float32)
        if tensor.op.kind is IDENTITY and tensor.op.flow and tensor.op.flow.loop:
            error.help = "a loop variable keeps the dtype of its first value, so start this one as a float: 1.0 for 1"
            error.suggest()


@builds
def unary(symbol: str, a: Tensor | Variable) -> Tensor:
    """Add the node for ``-a``, ``~a`` or ``abs(a)``."""
    return {"-": unary_ops.negative, "~": logic.logical_not, "abs": unary_ops.abs_}[symbol](a)
