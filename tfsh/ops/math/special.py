"""The error function and the gamma function, which probability distributions are made of. NumPy has neither."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace, OpDef
from tfsh.ops.core.building import build
from tfsh.ops.core.elementwise import binary_op
from tfsh.ops.math import unary
from tfsh.ops.math.angles import of_one_number
from tfsh.ops.math.unbroadcast import unbroadcast

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66)
_STEPS = 20
_HIGHEST_ORDER = 100


def _by_element(compute: Callable[[float], float]) -> dict[str, Any]:
    def kernel(xp: Namespace, x: Array) -> Array:
        return np.fromiter(map(compute, x.ravel().tolist()), np.float64, x.size).astype(x.dtype).reshape(x.shape)

    return {"kernel": kernel, "host_only": True}


def _log_gamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):
        return math.inf


def _derivative_of_log_gamma(n: int, x: Array) -> Array:
    """Derivative number n + 1. Steps of 1 lead to where Stirling's series is exact, and a negative x is mirrored."""
    near = np.where(x < 0, 1 - x, x)
    far, factorial = near + _STEPS, math.factorial
    total = (factorial(n - 1) / far**n if n else -np.log(far)) + factorial(n) / (2 * far ** (n + 1))
    for k, number in enumerate(_BERNOULLI, 1):
        total += number * (factorial(2 * k + n - 1) / factorial(2 * k)) / far ** (2 * k + n)
    total += sum(float(factorial(n)) / (near + step) ** (n + 1) for step in range(_STEPS))
    cotangent = np.polynomial.Polynomial([0, np.pi])  # Each derivative of it is a polynomial in it.
    for _ in range(n):
        cotangent = cotangent.deriv() * np.polynomial.Polynomial([-np.pi, 0, -np.pi])
    found = np.where(x < 0, -total - cotangent(1 / np.tan(np.pi * x)), (-1) ** (n + 1) * total)
    return np.where((x <= 0) & (x == np.floor(x)), np.inf, found)


def _polygamma(xp: Namespace, a: Array, x: Array) -> Array:
    orders, points = a + np.zeros_like(x), x + np.zeros_like(a)  # np.broadcast_arrays stops at 32 axes.
    result = np.full(points.shape, np.nan, x.dtype)
    for n in np.unique(orders).tolist():
        if 0 <= n <= _HIGHEST_ORDER and n == int(n):
            result[orders == n] = _derivative_of_log_gamma(int(n), points[orders == n].astype(np.float64))
    return result


def _next_derivative(op: Operation, dy: Tensor) -> Tensor:
    order, x = op.inputs
    return unbroadcast(dy * build(POLYGAMMA, order + 1, x), x)


POLYGAMMA: OpDef = binary_op(
    "Polygamma",
    dtypes.FLOATS,
    "Derivative number a of digamma, at x.",
    kernel=_polygamma,
    gradient=(None, _next_derivative),
    host_only=True,
    host_inputs=("a",),
    example="x = const [0.5, 2.0, -1.5]\nrun gradients(digamma(x), x)",
)
POLYGAMMA.signature = "a: T, x: T -> z: T"


def _bell(x: Tensor) -> Tensor:
    return unary.exp(-unary.square(x)) * (2 / math.sqrt(math.pi))


ERF, erf = of_one_number(
    "Erf",
    "The error function of each element: an S from -1 to 1, the area under a bell curve.",
    _bell,
    "[-1.0, 0.0, 1.0]",
    **_by_element(math.erf),
)
ERFC, erfc = of_one_number(
    "Erfc", "1 - erf(x), still accurate where it is tiny.", lambda x: -_bell(x), "[0.0, 3.0]", **_by_element(math.erfc)
)
DIGAMMA, digamma = of_one_number(
    "Digamma",
    "The derivative of lgamma, for each element.",
    lambda x: build(POLYGAMMA, np.ones((), x.dtype.numpy), x),
    "[0.5, 2.0, -1.5]",
    kernel=lambda xp, x: _polygamma(xp, 0, x),
    host_only=True,
)
LGAMMA, lgamma = of_one_number(
    "Lgamma",
    "The logarithm of the gamma function: lgamma(n + 1) is that of n factorial.",
    digamma,
    "[0.5, 4.0]",
    **_by_element(_log_gamma),
)
