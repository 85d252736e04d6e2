"""Ops that compute nothing: they pass a value on, or only wait."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Node, Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Attr, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.graph.structures import flatten
from tfsh.graph.wording import shown
from tfsh.ops.core.building import build
from tfsh.ops.core.scopes import control_dependencies, device, name_scope
from tfsh.ops.core.shape_rules import no_outputs, unchanged

IDENTITY = OpDef(
    "Identity",
    "input: T -> output: T",
    {"T": type_attr()},
    summary="Passes its input on.",
    shape=unchanged,
    gradient=(lambda op, dy: dy,),
    role="forward",
    example='run identity([1.0, 2.0], name="copy")',
)


@function("identity", example=IDENTITY.example)
def identity(input: Any, name: str | None = None) -> Tensor:
    """The same value from a new node, which can have its own name, device and control inputs."""
    return build(IDENTITY, input, name=name)


IDENTITY_N = OpDef(
    "IdentityN",
    "input: T -> output: T",
    {"T": Attr("list(type)")},
    summary="Passes each of its inputs on.",
    shape=lambda op: [each.shape for each in op.inputs],
    kernel=lambda xp, *values: values,
    gradient=lambda op, *dy: list(dy),
    example="run identity_n([const 1.0, const [2.0, 3.0]])",
)


@function("identity_n", example=IDENTITY_N.example)
def identity_n(input: Any, name: str | None = None) -> list[Tensor]:
    """The same values from one new node."""
    return build(IDENTITY_N, input, name=name)


STOP_GRADIENT = OpDef(
    "StopGradient",
    "input: T -> output: T",
    {"T": type_attr()},
    summary="Passes its input on, and no gradient back.",
    shape=unchanged,
    gradient=NO_GRADIENT,
    role="forward",
    example="x = const 3.0\nrun gradients(x * stop_gradient(x), x)",
)


@function("stop_gradient", example=STOP_GRADIENT.example)
def stop_gradient(input: Any, name: str | None = None) -> Tensor:
    """The same value, which `gradients` treats as a constant."""
    return build(STOP_GRADIENT, input, name=name)


PREVENT_GRADIENT = OpDef(
    "PreventGradient",
    "input: T -> output: T",
    {"T": type_attr(), "message": Attr("string", "")},
    summary="Passes its input on. Asking for its gradient is an error.",
    shape=unchanged,
    role="forward",
    sample=(([1.0, 2.0],), {}),
)


def _default_shape(op: Operation) -> Shape:
    default, stated = op.inputs[0], op.attrs["shape"]
    if not default.shape.fits(stated):
        message = f"the default has the shape {default.shape.text}, which does not fit {stated.text}"
        raise TfshValueError("shape-mismatch", message, help="write ? for each size that may differ")
    return stated


PLACEHOLDER_WITH_DEFAULT = OpDef(
    "PlaceholderWithDefault",
    "input: dtype -> output: dtype",
    {"dtype": type_attr(), "shape": Attr("shape")},
    summary="Passes its input on, unless it is fed.",
    shape=_default_shape,
    gradient=(lambda op, dy: dy,),
    role="forward",
    example="rate = placeholder_with_default(0.5, [])\nrun rate\nrun rate feed rate=0.1",
)


@function("placeholder_with_default", example=PLACEHOLDER_WITH_DEFAULT.example)
def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """A placeholder that gives `input` in a run that does not feed it."""
    return build(PLACEHOLDER_WITH_DEFAULT, input, shape=Shape(None) if shape is None else shape, name=name)


NO_OP = OpDef(
    "NoOp",
    "->",
    {},
    summary="Does nothing. Running it runs its control inputs.",
    shape=no_outputs,
    kernel=lambda xp: (),
    gradient=NO_GRADIENT,
    example="run no_op()",
)


@function("no_op", example=NO_OP.example)
def no_op(name: str | None = None) -> Operation:
    """An operation that does nothing, to hang control dependencies on."""
    return build(NO_OP, name=name)


@function("group", example="a = var 0; b = var 0\nboth = group(a.assign(1), b.assign(2))\ninit\nrun both\nrun a, b")
def group(*inputs: Any, name: str | None = None) -> Operation:
    """One operation that runs all of its inputs, and gives no value."""
    with name_scope(name, "group_deps") as scope:
        by_device: dict[str, list[Node]] = {}
        for node in flatten(inputs):
            if not isinstance(node, Node):
                message = f"group takes tensors and operations, not {shown(node)}"
                advice = 'a name goes last, with its keyword: `group(a, b, name="both")`'
                raise TfshTypeError("bad-argument", message, help=advice)
            by_device.setdefault(node.device, []).append(node)
        if len(by_device) > 1:
            with control_dependencies([_after(*pair) for pair in sorted(by_device.items())]):
                return no_op(scope)
        return _after(*next(iter(by_device.items()), ("", [])), name=scope)


def _after(place: str, nodes: list[Node], name: str | None = None) -> Operation:
    with device(place), control_dependencies(nodes):
        return no_op(name)
