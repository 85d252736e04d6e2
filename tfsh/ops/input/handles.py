"""What the input ops pass along their edges, and what they need from the session that runs them.

A dataset, an iterator, a queue or a reader travels as a scalar that holds the Python object itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, OpDef, ShapeRule
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.ops.core.boxes import boxed

# One item of a dataset or a queue: a value for each of its components.
Element = Sequence[Array]
Stream = Iterator[Element]

SHARING = {"container": Attr("string", ""), "shared_name": Attr("string", "")}
OUTPUTS = {"output_types": Attr("list(type)", minimum=1), "output_shapes": Attr("list(shape)", minimum=1)}


class Host(Protocol):
    """The session, which a stateful kernel finds in its state."""

    graph: Graph

    @property
    def context(self) -> Any: ...

    def state(self, op: Operation) -> dict[str, Any]: ...

    def inner_run(
        self, graph: Graph, feeds: Sequence[Tensor], fetches: Sequence[Tensor | Operation]
    ) -> Callable[..., Element]: ...


def input_op(
    name: str,
    signature: str,
    attrs: dict[str, Attr],
    kernel: Callable[..., Any],
    summary: str,
    example: str,
    shape: ShapeRule = lambda op: [SCALAR] * len(op.op_def.outputs),
    stateful: bool = True,
) -> OpDef:
    """An op of this family. It runs on the CPU, and no gradient passes through it."""
    return OpDef(
        name,
        signature,
        attrs,
        summary=summary,
        shape=shape,
        kernel=kernel,
        gradient=NO_GRADIENT,
        host_only=True,
        stateful=stateful,
        example=example,
    )


def one(value: Array, what: str) -> Any:
    """The number, string or handle that a scalar holds."""
    if np.ndim(value):
        message = f"{what} is one value, and this has the shape {list(value.shape)}"
        raise InvalidArgumentError("wrong-rank", message, help="leave out the square brackets")
    return value.item()


def at_least(least: int, value: Array, what: str) -> int:
    number: int = one(value, what)
    if number < least:
        raise InvalidArgumentError("bad-argument", f"{what} cannot be {number}", help=f"use {least} or more")
    return number


def rows_of(components: Element) -> Stream:
    """The slices along the first axis of them all."""
    counts = [len(each) if np.ndim(each) else None for each in components]
    if None in counts or len(set(counts)) > 1:
        shapes = ", ".join(str(list(np.shape(each))) for each in components)
        message = f"these are cut along their first axis, which must have one size, and their shapes are {shapes}"
        raise InvalidArgumentError("shape-mismatch", message, help="give every part one row for each example")
    # NumPy would hand out the strings of a vector bare.
    parts = (map(boxed, each) if each.ndim == 1 and each.dtype == object else each for each in components)
    return zip(*parts, strict=True)


def stacked(elements: Sequence[Element]) -> Element:
    """Several elements as one, with a new first axis."""
    return [_stacked(column) for column in zip(*elements, strict=True)]


def _stacked(column: Sequence[Array]) -> Array:
    first = column[0]
    for each in column:
        if each.shape != first.shape:
            raise InvalidArgumentError(
                "shape-mismatch",
                f"the elements of a batch need one shape, and these have {list(first.shape)} and {list(each.shape)}",
                help="use padded_batch, which fills up the shorter ones",
            )
    return np.stack(column) if first.dtype == object else np.array(column)


def type_text(types: Sequence[DType], shapes: Sequence[Shape]) -> str:
    """The components of an element, as a program writes types: ``f32[?, 3], i64[?]``."""
    pairs = zip(types, shapes, strict=False)
    return ", ".join(dtype.short + ("" if shape.dims is None else shape.text) for dtype, shape in pairs)
