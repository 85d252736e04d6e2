"""Finding nan and inf, the values that arithmetic on floats gives when it goes wrong."""

from __future__ import annotations

from typing import Any

from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.ops.core.building import build
from tfsh.ops.core.elementwise import by_library, unary_op
from tfsh.ops.core.shape_rules import unchanged

IS_NAN = unary_op(
    "IsNan",
    dtypes.FLOATS,
    "Where x is nan.",
    "bool",
    bind=by_library("isnan"),
    gradient=NO_GRADIENT,
    example="run is_nan([1.0, np.nan, np.inf])",
)


@function("is_nan", "math.is_nan", "debugging.is_nan", example=IS_NAN.example)
def is_nan(x: Any, name: str | None = None) -> Tensor:
    """True wherever x is nan, not a number, as 0 / 0 is. Comparing cannot tell: nan equals nothing."""
    return build(IS_NAN, x, name=name)


IS_INF = unary_op(
    "IsInf",
    dtypes.FLOATS,
    "Where x is inf or -inf.",
    "bool",
    bind=by_library("isinf"),
    gradient=NO_GRADIENT,
    example="run is_inf([1.0, np.nan, np.inf])",
)


@function("is_inf", "math.is_inf", "debugging.is_inf", example=IS_INF.example)
def is_inf(x: Any, name: str | None = None) -> Tensor:
    """True wherever x is inf or -inf."""
    return build(IS_INF, x, name=name)


IS_FINITE = unary_op(
    "IsFinite",
    dtypes.FLOATS,
    "Where x is neither nan nor infinite.",
    "bool",
    bind=by_library("isfinite"),
    gradient=NO_GRADIENT,
    example="run is_finite([1.0, np.nan, np.inf])",
)


@function("is_finite", "math.is_finite", "debugging.is_finite", example=IS_FINITE.example)
def is_finite(x: Any, name: str | None = None) -> Tensor:
    """True wherever x is an ordinary number: not nan, inf or -inf."""
    return build(IS_FINITE, x, name=name)


def _check(xp: Namespace, x: Array, *, message: str, op: Operation) -> Array:
    if xp.any(~xp.isfinite(x)):
        found = [word for word, test in (("nan", xp.isnan), ("inf", xp.isinf)) if xp.any(test(x))]
        raise InvalidArgumentError(
            "not-finite",
            f"{message}: {op.inputs[0].label} holds {' and '.join(found)}",
            help="`trace` shows where it begins; look for `log(0)`, a division by 0 or a large learning rate",
        ).about(op.inputs[0], "is not finite")
    return x


CHECK_NUMERICS = OpDef(
    "CheckNumerics",
    "tensor: T -> output: T",
    {"T": type_attr(dtypes.FLOATS), "message": Attr("string")},
    summary="Passes its input on, and fails the run if it holds nan or inf.",
    shape=unchanged,
    kernel=_check,
    gradient=(lambda op, dy: check_numerics(dy, f"{op.attrs['message']} (its gradient)"),),
    example='x = placeholder f32[]\ny = check_numerics(log(x), "y")\nrun y feed x=2\ntry { run y feed x=0 }',
)


@function("check_numerics", "debugging.check_numerics", example=CHECK_NUMERICS.example)
def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """The same value, from a node that stops the run with `message` if it meets nan or inf."""
    return build(CHECK_NUMERICS, tensor, message=message, name=name)
