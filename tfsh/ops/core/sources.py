"""Where values enter a graph: constants and placeholders."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Attr, OpDef, type_attr
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape, as_shape
from tfsh.ops.core.literals import to_literal


def _constant_shape(op: Operation) -> Shape:
    sizes = op.attrs["value"].sizes
    return Shape(sizes) if sizes else SCALAR


CONST = OpDef(
    "Const",
    "-> output: dtype",
    {"value": Attr("tensor"), "dtype": type_attr()},
    summary="Gives the value that is stored in the node itself.",
    shape=_constant_shape,
    gradient=NO_GRADIENT,
    role="constant",
    example="run constant([1, 2], f32)",
)


@function("constant", example=CONST.example)
def constant(
    value: Any, dtype: Any = None, shape: Any = None, name: str | None = "Const", verify_shape: bool = False
) -> Tensor:
    """A node that always gives `value`. With a shape, the last value listed fills the rest."""
    sizes = None if shape is None else _known_sizes(shape)
    literal = to_literal(value, None if dtype is None else as_dtype(dtype).base_dtype, sizes)
    if verify_shape and literal.listed.shape != literal.sizes:
        message = f"the value has the shape {list(literal.listed.shape)}, not {list(literal.sizes)}"
        raise TfshTypeError("shape-mismatch", message, help="leave out verify_shape to have the value fitted")
    return add_constant(literal, name)


def add_constant(literal: Literal, name: str | None) -> Tensor:
    return default_graph().create_op(CONST, (), {"value": literal, "dtype": literal.dtype}, name).outputs[0]


def _known_sizes(shape: Any) -> tuple[int, ...]:
    stated = as_shape(shape)
    if isinstance(shape, int) or stated.sizes is None:
        raise (TfshValueError if stated.dims is None else TfshTypeError)(
            "bad-shape",
            f"a constant's shape is a list of known sizes, not {shape if isinstance(shape, int) else stated.text}",
            help="write every size, as in [2, 3]; only a placeholder may leave one open",
        )
    return stated.sizes


PLACEHOLDER = OpDef(
    "Placeholder",
    "-> output: dtype",
    {"dtype": type_attr(), "shape": Attr("shape", UNKNOWN)},
    summary="Has no value of its own: each run that needs it must feed it.",
    shape=lambda op: op.attrs["shape"],
    gradient=NO_GRADIENT,
    role="placeholder",
    example="x = placeholder f32[?]\nrun x * 2 feed x=[1, 2]",
)


@function("placeholder", example=PLACEHOLDER.example)
def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """An input of the graph, to be fed in each run. `?` in the shape accepts any size."""
    attrs = {"dtype": as_dtype(dtype), "shape": as_shape(shape)}
    return default_graph().create_op(PLACEHOLDER, (), attrs, name).outputs[0]
