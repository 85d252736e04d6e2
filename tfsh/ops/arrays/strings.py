"""String tensors: joining them, and writing numbers as text. Each element is a whole string, held as bytes."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import same_shape, unchanged


def _strings(items: list[bytes], shape: tuple[int, ...]) -> Array:
    return np.array(items, object).reshape(shape)


def _joined_shape(op: Operation) -> Shape:
    several = [tensor for tensor in op.inputs if tensor.shape.ndims != 0]
    return same_shape(op, *several) if several else SCALAR


def join_elements(xp: Namespace, *inputs: Array, separator: str = "") -> Array:
    """The kernel of StringJoin, and of Add on strings."""
    # NumPy's `broadcast_arrays` stops at 32 axes, and its ufuncs do not.
    shape = functools.reduce(np.logical_or, [np.zeros(np.shape(each), bool) for each in inputs]).shape
    parts = [np.broadcast_to(np.asarray(each, object), shape).ravel() for each in inputs]
    glue = separator.encode("utf-8", "surrogateescape")
    size = sum(len(text) + len(glue) for part in parts for text in part)
    limits.check_allocation(size, "the joined text")
    return _strings([glue.join(row) for row in zip(*parts, strict=True)], shape)


STRING_JOIN = OpDef(
    "StringJoin",
    "inputs: N * string -> output: string",
    {"N": Attr("int", minimum=1), "separator": Attr("string", "")},
    summary="Joins string tensors, element by element.",
    shape=_joined_shape,
    kernel=join_elements,
    gradient=NO_GRADIENT,
    host_only=True,
    example='run string_join(["Hello", ["Ada", "Alan"]], separator=", ")',
)


@function("string_join", "strings.join", example=STRING_JOIN.example)
def string_join(inputs: Any, separator: str = "", name: str | None = None) -> Tensor:
    """A list of string tensors joined element by element. They must have one shape, or be scalars."""
    return build(STRING_JOIN, inputs, separator=separator, name=name)


def _number_format(op: Operation) -> str:
    """The printf format that the attrs describe, such as ``%08.2f``."""
    precision, width, fill = op.attrs["precision"], op.attrs["width"], op.attrs["fill"]
    scientific, shortest, dtype = op.attrs["scientific"], op.attrs["shortest"], op.attrs["T"]
    if not dtype.is_floating and (scientific or shortest or precision >= 0):
        raise _bad_format(f"precision, scientific and shortest are for floats, not {dtype.name}", "leave them out")
    if scientific and shortest:
        raise _bad_format("scientific and shortest are two different formats", "choose one")
    if len(fill) > 1 or (width >= 0 and fill not in " 0+-#"):
        raise _bad_format(f"numbers cannot be padded with {fill!r}", 'use `fill="0"`, or leave it out for spaces')
    letter = "d" if not dtype.is_floating else "g" if shortest else "e" if scientific else "f"
    return "%" + (f"{fill}{width}" if width >= 0 else "") + (f".{precision}" if precision >= 0 else "") + letter


def _bad_format(message: str, advice: str) -> InvalidArgumentError:
    return InvalidArgumentError("bad-argument", f"as_string: {message}", help=advice)


def _as_string(xp: Namespace, x: Array, *, op: Operation, width: int, precision: int) -> Array:
    layout, values = _number_format(op), x.ravel().tolist()
    if x.dtype.kind == "b":
        return _strings([b"true" if value else b"false" for value in values], x.shape)
    limits.check_allocation(x.size * max(width, precision), "this text")
    return _strings([(layout % value).encode() for value in values], x.shape)


AS_STRING = OpDef(
    "AsString",
    "input: T -> output: string",
    {
        "T": type_attr((*dtypes.FLOATS[1:], *dtypes.INTEGERS[1:], dtypes.bool_)),
        "precision": Attr("int", -1),
        "scientific": Attr("bool", False),
        "shortest": Attr("bool", False),
        "width": Attr("int", -1),
        "fill": Attr("string", ""),
    },
    summary="Writes each number or bool as text.",
    shape=unchanged,
    kernel=_as_string,
    gradient=NO_GRADIENT,
    host_only=True,
    example='run "pi is about " + as_string(np.pi, precision=2)',
)


@function("as_string", "dtypes.as_string", example=AS_STRING.example)
def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Each number as text. A float gets six decimals, or `precision` of them; `width` pads it on the left."""
    layout = {"precision": precision, "scientific": scientific, "shortest": shortest, "width": width, "fill": fill}
    return build(AS_STRING, input, name=name, **layout)
