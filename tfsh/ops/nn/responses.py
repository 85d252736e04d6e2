"""Local response normalization, by which a strong channel of a pixel damps its neighbours."""

from __future__ import annotations

from typing import Any

from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import ranges, shapes
from tfsh.ops.arrays.indexing import subscript
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.math import matrices, unary

_ATTRS = {
    "depth_radius": Attr("int", 5),
    "bias": Attr("float", 1.0),
    "alpha": Attr("float", 1.0),
    "beta": Attr("float", 0.5),
    "T": type_attr((dtypes.float16, dtypes.float32), dtypes.float32),
}
_PIXEL = [[[[1.0, 2.0, -1.0, 0.5]]]]


def _images_shape(op: Operation) -> Shape:
    return Shape(with_rank(op, op.inputs[0], 4, "images are [batch, height, width, channels]"))


def _sum_nearby(xp: Namespace, x: Array, radius: int) -> Array:
    if radius < 0:
        raise InvalidArgumentError("bad-argument", f"`depth_radius` cannot be {radius}", help="use 2, for 5 channels")
    channels = xp.arange(x.shape[3])
    band = (xp.abs(channels[:, None] - channels) <= radius).astype(x.dtype)
    return (x.reshape(x.shape[0] * x.shape[1] * x.shape[2], x.shape[3]) @ band).reshape(x.shape)


def _damp(xp: Namespace, x: Array, *, depth_radius: int, bias: float, alpha: float, beta: float) -> Array:
    return x * (bias + alpha * _sum_nearby(xp, x * x, depth_radius)) ** -beta


def _gradient(op: Operation, dy: Tensor) -> Tensor:
    """In plain ops, which have gradients of their own. LRNGrad has none."""
    x, (radius, bias, alpha, beta, _) = op.inputs[0], (op.attrs[key] for key in _ATTRS)
    sizes = shapes.shape(x)
    count = subscript(sizes, 3)
    channels = ranges.range_(count)
    band = casts.cast(unary.abs_(shapes.expand_dims(channels, 1) - channels) <= radius, x.dtype.base_dtype)

    def sum_nearby(values: Tensor) -> Tensor:
        return shapes.reshape(matrices.matmul(shapes.reshape(values, [-1, count]), band), sizes)

    strength = bias + alpha * sum_nearby(unary.square(x))
    return dy * strength**-beta - 2 * alpha * beta * x * sum_nearby(dy * op.outputs[0] / strength)


LRN = OpDef(
    "LRN",
    "input: T -> output: T",
    _ATTRS,
    summary="Divides each number by a power of the summed squares of the channels around it.",
    shape=_images_shape,
    kernel=_damp,
    gradient=(_gradient,),
    example=f"run local_response_normalization({_PIXEL}, depth_radius=1)",
)


@function("nn.local_response_normalization", "nn.lrn", example=LRN.example)
def local_response_normalization(
    input: Any, depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5, name: str | None = None
) -> Tensor:
    """x / (bias + alpha * s) ** beta, where s sums the squares of the channels within `depth_radius` of x's own."""
    return build(LRN, input, name=name, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta)


def _backward(
    xp: Namespace, dy: Array, x: Array, y: Array, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> Array:
    strength = bias + alpha * _sum_nearby(xp, x * x, depth_radius)
    return dy * strength**-beta - 2 * alpha * beta * x * _sum_nearby(xp, dy * y / strength, depth_radius)


LRN_GRAD = OpDef(
    "LRNGrad",
    "input_grads: T, input_image: T, output_image: T -> output: T",
    _ATTRS,
    summary="Carries a gradient back through LRN, in an imported graph.",
    shape=_images_shape,
    kernel=_backward,
    sample=((_PIXEL, _PIXEL, _PIXEL), {}),
)
