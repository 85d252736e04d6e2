"""Operators on host values. Plain numbers take a short cut; all else is first checked against the limits."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import LimitError, TfshTypeError
from tfsh.graph.nodes import Operation
from tfsh.graph.shapes import Dimension
from tfsh.interrupts import stoppable
from tfsh.lang.host.arrays import as_array, check_broadcast, check_product, promoted
from tfsh.lang.host.kinds import SYMBOLIC, WHERE_NONE_COMES_FROM, describe, needs_a_value
from tfsh.lang.host.sequences import POINTER_BYTES, SEQUENCES, collect, iterate
from tfsh.lang.host.text import percent_format
from tfsh.ops.core import pieces

Binary = Callable[[Any, Any], Any]

_PLAIN = frozenset((int, float, bool))
_NUMPY = (np.ndarray, np.generic)


def _binary(symbol: str, compute: Binary, on_plain: Binary | None = None) -> Binary:
    quick, compares = on_plain or compute, symbol in ("<", "<=", ">", ">=", "==", "!=")

    def apply(a: Any, b: Any) -> Any:
        if type(a) in _PLAIN and type(b) in _PLAIN:
            return quick(a, b)
        if symbol == "%" and isinstance(a, str | bytes):
            return percent_format(a, b)
        if compares and type(a) is type(b) and type(a) in limits.NESTED:
            limits.check_nesting(min(a, b, key=len))
        try:
            if isinstance(a, SEQUENCES) or isinstance(b, SEQUENCES):
                a, b = _checked_sequences(symbol, a, b)
            if isinstance(a, _NUMPY) or isinstance(b, _NUMPY):
                return _on_arrays(symbol, compute, a, b)
            result = compute(a, b)
            if compares and isinstance(result, SYMBOLIC) and isinstance(a, list | tuple):
                raise needs_a_value(result.op.inputs[0], f"`{symbol}` between lists")
            return result
        except TypeError as error:
            raise (error if isinstance(error, TfshTypeError) else _unsupported(symbol, a, b)) from None

    return apply


def _checked_sequences(symbol: str, a: Any, b: Any) -> tuple[Any, Any]:
    sequence, other = (a, b) if isinstance(a, SEQUENCES) else (b, a)
    if symbol == "*" and hasattr(other, "__index__") and not isinstance(other, np.ndarray):
        a, b = sequence, operator.index(other)
        length = len(sequence) * b
    elif symbol == "+" and isinstance(other, SEQUENCES):
        length = len(a) + len(b)
    else:
        return a, b
    each = 1 if isinstance(sequence, str | bytes) else POINTER_BYTES
    limits.check_allocation(length * each, f"{describe(sequence)} this long")
    return a, b


def _on_arrays(symbol: str, compute: Binary, a: Any, b: Any) -> Any:
    if symbol in ("==", "!=") and not (_is_data(a) and _is_data(b)):
        shape = np.shape(a if isinstance(a, _NUMPY) else b)
        return np.full(shape, symbol == "!=")[()]
    a, b = (x if type(x) in _PLAIN or isinstance(x, _NUMPY) else as_array(x, f"`{symbol}`") for x in (a, b))
    if symbol == "@":
        check_product(np.asarray(a), np.asarray(b))
        compute = stoppable(pieces.product) if np.ndim(a) and np.ndim(b) else compute
    else:
        check_broadcast(a, b)
    with np.errstate(all="ignore"):
        return compute(*promoted(a, b))


def _is_data(value: object) -> bool:
    return isinstance(value, (*_NUMPY, *SEQUENCES, float, range)) or hasattr(value, "__index__")


def _unsupported(symbol: str, a: Any, b: Any) -> TfshTypeError:
    if a is None or b is None:
        advice = WHERE_NONE_COMES_FROM
    elif isinstance(a, Dimension) or isinstance(b, Dimension):
        advice = "take the number itself, as in x.shape[0].value"
    elif isinstance(a, Operation) or isinstance(b, Operation):
        advice = "an operation has an effect and no value; to do it and get a value too: `run loss do train`"
    elif any(isinstance(x, list) and x and isinstance(x[0], SYMBOLIC) for x in (a, b)):
        advice = "this list holds tensors, as `gradients` gives one for each variable; pick one with `[0]`"
    elif isinstance(a, str | bytes) or isinstance(b, str | bytes):
        advice = 'build text with an f-string, as in f"loss {l}"; `float(text)` reads a number'
    elif isinstance(a, list | tuple) or isinstance(b, list | tuple):
        advice = "for arithmetic on every element, make the list an array: `np.array(items)`"
    elif symbol in "&|":
        advice = f"`{symbol}` binds tighter than a comparison, so write `(a > 0) {symbol} (b > 0)`"
    else:
        advice = "print `type(x)` of each side to see which is not what you expect"
    first, second = (f"an array of {x.dtype}" if isinstance(x, np.ndarray) else describe(x) for x in (a, b))
    error = TfshTypeError("bad-operands", f"`{symbol}` does not work on {first} and {second}", help=advice)
    return error.about(a, f"is {first}").about(b, f"is {second}")


def _check_bits(bits: float) -> None:
    if bits > limits.INTEGER_BITS:
        raise LimitError(
            "too-large",
            f"the result would be an integer of more than {limits.INTEGER_BITS:,} bits",
            help="use floats, as in `10.0 ** n`, or work with logarithms",
        )


def _multiply(a: Any, b: Any) -> Any:
    if type(a) is int and type(b) is int:
        _check_bits(a.bit_length() + b.bit_length() - 1)
    return a * b


def _power(a: Any, b: Any) -> Any:
    if type(a) is int and type(b) is int and b > 0 and abs(a) > 1:
        _check_bits(min(b, limits.INTEGER_BITS + 1) * math.log2(abs(a)))
    return a**b


def _contains(item: Any, items: Any) -> bool:
    if isinstance(items, np.ndarray):
        return bool(np.any(BINARY["=="](items, item)))
    if isinstance(items, range) and isinstance(item, int | np.integer):
        return int(item) in items
    limits.check_nesting(item)
    if isinstance(items, str | bytes | dict | list | tuple):
        return item in items
    return item in iterate(items, "`in`")


BINARY: dict[str, Binary] = {
    "+": _binary("+", operator.add),
    "-": _binary("-", operator.sub),
    "*": _binary("*", operator.mul, _multiply),
    "/": _binary("/", operator.truediv),
    "//": _binary("//", operator.floordiv),
    "%": _binary("%", operator.mod),
    "**": _binary("**", operator.pow, _power),
    "@": _binary("@", operator.matmul),
    "<": _binary("<", operator.lt),
    "<=": _binary("<=", operator.le),
    ">": _binary(">", operator.gt),
    ">=": _binary(">=", operator.ge),
    "==": _binary("==", operator.eq),
    "!=": _binary("!=", operator.ne),
    "&": _binary("&", operator.and_),
    "|": _binary("|", operator.or_),
    "in": _contains,
    "not in": lambda item, items: not _contains(item, items),
}


def _in_place(symbol: str) -> Binary:
    """`a += b` and its kin, which change a list or an array itself, as in Python."""
    compute = BINARY[symbol]

    def apply(a: Any, b: Any) -> Any:
        if type(a) is list and symbol == "+" and not isinstance(b, np.generic):
            a.extend(collect(b, "`+=` on a list"))
            return a
        result = compute(a, b)
        if type(a) is list and type(result) is list:
            a[:] = result
        elif isinstance(a, np.ndarray):
            _store(symbol, a, result)
        else:
            return result
        return a

    return apply


def _store(symbol: str, array: Any, result: Any) -> None:
    if not np.can_cast(np.asarray(result).dtype, array.dtype, "same_kind"):
        raise TfshTypeError(
            "dtype-mismatch",
            f"`{symbol}=` cannot store {result.dtype} results in an array of {array.dtype}",
            help=f"make a new array instead: `a = a {symbol} b`",
        )
    with np.errstate(all="ignore"):
        array[...] = result


IN_PLACE: dict[str, Binary] = {symbol: _in_place(symbol) for symbol in ("+", "-", "*", "/", "//", "%", "**", "@")}


def _unary(symbol: str, compute: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def apply(value: Any) -> Any:
        if type(value) in (int, float):
            return compute(value)
        try:
            with np.errstate(all="ignore"):
                return compute(value)
        except TypeError:
            raise TfshTypeError(
                "bad-operands",
                f"`{symbol}` does not work on {describe(value)}",
                help="`-` takes a number or an array of numbers, and `~` an integer or an array of truth values",
            ) from None

    return apply


UNARY = {"-": _unary("-", operator.neg), "+": _unary("+", operator.pos), "~": _unary("~", operator.invert)}
