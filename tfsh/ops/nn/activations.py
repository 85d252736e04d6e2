"""Activation functions: the bends between the layers of a network.

Each has a twin, such as ReluGrad, that multiplies a gradient by the function's slope.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Gradient, Namespace, OpDef, type_attr
from tfsh.ops.arrays import fills
from tfsh.ops.core import casts
from tfsh.ops.core.building import build, build_like
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import same_shape, unchanged
from tfsh.ops.math import arithmetic, logic, unary

_FLOATS = {"T": type_attr(dtypes.FLOATS)}
_NUMBERS = {"T": type_attr(dtypes.NUMBERS)}
_SAMPLE = "[-2.0, -0.5, 0.5, 7.0]"


def _activation(
    name: str,
    attrs: Mapping[str, Attr],
    *,
    summary: str,
    call: str,
    kernel: Callable[..., Array],
    backward: Callable[..., Array],
    derivative: tuple[str],
    bend: Gradient = lambda op, ddy: fills.zeros_like(op.inputs[1]),
    slope_from: str = "features",
    reads_output: bool = False,
) -> tuple[OpDef, OpDef]:
    """An activation and its twin.

    `backward` is the twin's kernel. It finds the slope from the activation's input, or from its
    output if `reads_output`, which lets a run free the input early. `bend` is the twin's gradient
    for that second input: zero where the function is made of straight lines.
    """

    twin: OpDef = OpDef(
        f"{name}Grad",
        f"gradients: T, {slope_from}: T -> backprops: T",
        attrs,
        summary=f"Multiplies a gradient by the slope of {name}.",
        shape=same_shape,
        kernel=backward,
        gradient=(lambda op, ddy: build_like(op, twin, ddy, op.inputs[1]), bend),
        example=f"x = const {_SAMPLE}\nrun gradients({call}(x), x)",
    )
    forward = OpDef(
        name,
        "features: T -> activations: T",
        attrs,
        summary=summary,
        shape=unchanged,
        kernel=kernel,
        gradient=(lambda op, dy: build_like(op, twin, dy, op.outputs[0] if reads_output else op.inputs[0]),),
        derivative=derivative,
        example=f"run {call}({_SAMPLE})",
        activation=True,
    )
    return forward, twin


def _relu(xp: Namespace, x: Array) -> Array:
    if xp is not np or not x.ndim:
        return xp.maximum(x, 0)
    zeros = np.zeros(x.shape, x.dtype)  # With a lone 0, NumPy takes one element at a time.
    return np.maximum(x, zeros, out=zeros)


def _relu_backward(xp: Namespace, dy: Array, y: Array) -> Array:
    slope = (y > 0).astype(dy.dtype)
    slope *= dy
    return slope


RELU, RELU_GRAD = _activation(
    "Relu",
    _NUMBERS,
    summary="Replaces each negative number with 0.",
    call="relu",
    kernel=_relu,
    backward=_relu_backward,
    reads_output=True,
    derivative=("grad * (features > 0)",),
)


@function("nn.relu", example=RELU.example)
def relu(features: Any, name: str | None = None) -> Tensor:
    """max(x, 0) for each element: the usual activation between layers."""
    return build(RELU, features, name=name)


RELU6, RELU6_GRAD = _activation(
    "Relu6",
    _NUMBERS,
    summary="Holds each number between 0 and 6.",
    call="relu6",
    kernel=lambda xp, x: xp.minimum(xp.maximum(x, 0), 6),
    backward=lambda xp, dy, y: dy * ((y > 0) & (y < 6)),
    reads_output=True,
    derivative=("grad * (features > 0) * (features < 6)",),
)


@function("nn.relu6", example=RELU6.example)
def relu6(features: Any, name: str | None = None) -> Tensor:
    """min(max(x, 0), 6) for each element: relu with a ceiling."""
    return build(RELU6, features, name=name)


LEAKY_RELU, LEAKY_RELU_GRAD = _activation(
    "LeakyRelu",
    {"alpha": Attr("float", float(dtypes.float32.numpy.type(0.2))), "T": type_attr(dtypes.FLOATS, dtypes.float32)},
    summary="Multiplies each negative number by alpha.",
    call="leaky_relu",
    kernel=lambda xp, x, *, alpha: xp.maximum(x, x * alpha),
    backward=lambda xp, dy, x, *, alpha: xp.where(x > 0, dy, dy * alpha),
    derivative=("grad * where(features > 0, 1, alpha)",),
)


@function("nn.leaky_relu", example=LEAKY_RELU.example)
def leaky_relu(features: Any, alpha: float = 0.2, name: str | None = None) -> Tensor:
    """max(x, alpha * x) for each element: relu that lets a little through below 0, so no unit stops learning."""
    with name_scope(name, "LeakyRelu") as scope:
        features = convert(features, "features")
        if features.dtype.is_integer:
            features = casts.cast(features, dtypes.float32, "ToFloat")
        return build(LEAKY_RELU, features, alpha=alpha, name=scope)


def _elu_bend(op: Operation, ddy: Tensor) -> Tensor:
    dy, y = op.inputs
    return logic.where(logic.less(y, 0.0), arithmetic.multiply(ddy, dy), fills.zeros_like(y))


ELU, ELU_GRAD = _activation(
    "Elu",
    _FLOATS,
    summary="Replaces each negative x with exp(x) - 1.",
    call="elu",
    kernel=lambda xp, x: xp.where(x < 0, xp.exp(xp.minimum(x, 0)) - 1, x),
    backward=lambda xp, dy, y: dy * (xp.minimum(y, 0) + 1),
    bend=_elu_bend,
    slope_from="outputs",
    reads_output=True,
    derivative=("grad * where(features > 0, 1, activations + 1)",),
)


@function("nn.elu", example=ELU.example)
def elu(features: Any, name: str | None = None) -> Tensor:
    """x where it is positive, and exp(x) - 1 elsewhere: relu with a smooth floor at -1."""
    return build(ELU, features, name=name)


# With these two, selu maps numbers of mean 0 and variance 1 to others like them.
_SELU_SCALE, _SELU_FLOOR = 1.0507009873554805, 1.7580993408473768

SELU, SELU_GRAD = _activation(
    "Selu",
    _FLOATS,
    summary="Gives elu, with the two scales at which a layer keeps its variance.",
    call="selu",
    kernel=lambda xp, x: xp.where(x < 0, _SELU_FLOOR * (xp.exp(xp.minimum(x, 0)) - 1), _SELU_SCALE * x),
    backward=lambda xp, dy, y: xp.where(y < 0, dy * (y + _SELU_FLOOR), dy * _SELU_SCALE),
    bend=_elu_bend,
    slope_from="outputs",
    reads_output=True,
    derivative=("grad * where(features > 0, 1.0507, activations + 1.7581)",),
)


@function("nn.selu", example=SELU.example)
def selu(features: Any, name: str | None = None) -> Tensor:
    """A scaled elu. With initializers.lecun_normal(), deep layers keep a mean near 0 and a variance near 1."""
    return build(SELU, features, name=name)


def _softplus_bend(op: Operation, ddy: Tensor) -> Tensor:
    """The slope sigmoid(x) has the slope sigmoid(x) sigmoid(-x)."""
    falling = unary.sigmoid(unary.negative(op.inputs[1]))
    return arithmetic.multiply(arithmetic.multiply(ddy, op.outputs[0]), falling)


SOFTPLUS, SOFTPLUS_GRAD = _activation(
    "Softplus",
    _FLOATS,
    summary="Gives log(1 + exp(x)) for each element.",
    call="softplus",
    kernel=lambda xp, x: xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x))),
    backward=lambda xp, dy, x: unary.times_sigmoid(xp, dy, x),
    bend=_softplus_bend,
    derivative=("grad * sigmoid(features)",),
)


@function("nn.softplus", "math.softplus", example=SOFTPLUS.example)
def softplus(features: Any, name: str | None = None) -> Tensor:
    """log(1 + exp(x)) for each element: a smooth relu, which is always positive."""
    return build(SOFTPLUS, features, name=name)


def _softsign_bend(op: Operation, ddy: Tensor) -> Tensor:
    """The slope 1 / (1 + |x|)² has the slope -2 sign(x) / (1 + |x|)³."""
    x = op.inputs[1]
    scale = arithmetic.multiply(unary.sign(x), -2.0)
    scale = arithmetic.divide(scale, arithmetic.add(unary.abs_(x), 1.0))
    return arithmetic.multiply(arithmetic.multiply(ddy, op.outputs[0]), scale)


SOFTSIGN, SOFTSIGN_GRAD = _activation(
    "Softsign",
    _FLOATS,
    summary="Gives x / (1 + |x|) for each element.",
    call="softsign",
    kernel=lambda xp, x: x / (1 + xp.abs(x)),
    backward=lambda xp, dy, x: dy / (1 + xp.abs(x)) / (1 + xp.abs(x)),
    bend=_softsign_bend,
    derivative=("grad / (1 + abs(features)) ** 2",),
)


@function("nn.softsign", "math.softsign", example=SOFTSIGN.example)
def softsign(features: Any, name: str | None = None) -> Tensor:
    """x / (1 + |x|) for each element: between -1 and 1 like tanh, but slower to flatten."""
    return build(SOFTSIGN, features, name=name)
