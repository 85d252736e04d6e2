"""The gradients that TensorFlow computes in one node, from a function's result y and the gradient dy."""

from __future__ import annotations

from collections.abc import Callable

from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, OpDef, type_attr
from tfsh.ops.core.building import build
from tfsh.ops.core.elementwise import by_operator
from tfsh.ops.core.shape_rules import unchanged
from tfsh.ops.math import unary


def _slope(word: str, compute: Callable[[Array, Array], Array], bend: Callable[[Tensor], Tensor]) -> OpDef:
    """The op that gives ``slope(y) * dy``. `bend` builds the slope's own derivative by y, for second gradients."""

    def to_y(op: Operation, dz: Tensor) -> Tensor:
        y, dy = op.inputs
        return dz * dy * bend(y)

    return OpDef(
        f"{word.title()}Grad",
        "y: T, dy: T -> z: T",
        {"T": type_attr(dtypes.FLOATS)},
        summary=f"The gradient of {word}, worked out from its result y.",
        shape=unchanged,
        bind=by_operator(compute),
        gradient=(to_y, lambda op, dz: build(op.op_def, op.inputs[0], dz)),
        elementwise=True,
        example=f"x = const [0.5, 2.0]\nrun gradients({word}(x), x)",
    )


def _minus_twice(y: Tensor) -> Tensor:
    return y * -2


SQRT_GRAD = _slope(
    "sqrt",
    lambda y, dy: 0.5 * dy / y,
    lambda y: y ** (-2) * -0.5,
)
RSQRT_GRAD = _slope(
    "rsqrt",
    lambda y, dy: -0.5 * (dy * y) * (y * y),
    lambda y: unary.square(y) * -1.5,
)
RECIPROCAL_GRAD = _slope("reciprocal", lambda y, dy: -dy * y * y, _minus_twice)
TANH_GRAD = _slope("tanh", lambda y, dy: dy * (1 - y * y), _minus_twice)
SIGMOID_GRAD = _slope(
    "sigmoid",
    lambda y, dy: dy * y * (1 - y),
    lambda y: _minus_twice(y) + 1,
)
