"""The `np.` functions that compute element by element."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.catalog import host_function
from tfsh.graph.calls import named
from tfsh.lang.host.arrays import (
    as_array,
    as_operands,
    promoted,
    quietly,
)
from tfsh.lang.host.integers import as_counts


def offer(call: Callable[..., Any], name: str, help: str, arguments: str) -> Callable[..., Any]:
    """Offer one of a family of like functions as `np.NAME`."""
    return host_function(f"np.{name}", example=f"np.{name}({arguments})")(named(call, name.rpartition(".")[2], help))


def _elementwise(name: str, help: str, arguments: str, graph_name: str = "") -> Callable[..., Any]:
    def call(x: Any) -> Any:
        array = as_array(x, f"np.{name}", f"tf.{graph_name or name}(...)")
        if name in ("floor", "ceil") and array.dtype.kind != "f":
            array = array.astype(np.promote_types(array.dtype, np.float16))  # As NumPy 1 did.
        return quietly(getattr(np, name), array)

    return offer(call, name, help, arguments)


def _pairwise(name: str, help: str, arguments: str) -> Callable[..., Any]:
    def call(x1: Any, x2: Any) -> Any:
        return quietly(getattr(np, name), *promoted(*as_operands(f"np.{name}", x1, x2)))

    return offer(call, name, help, arguments)


abs_ = _elementwise("abs", "Each element without its sign.", "[-1, 2]")
sqrt = _elementwise("sqrt", "The square root of each element.", "[4, 9]")
square = _elementwise("square", "Each element times itself.", "[2, 3]")
exp = _elementwise("exp", "e to the power of each element.", "[0, 1]")
log = _elementwise("log", "The natural logarithm of each element.", "[1, 10]")
sin = _elementwise("sin", "The sine of each element, in radians.", "[0, np.pi / 2]")
cos = _elementwise("cos", "The cosine of each element, in radians.", "[0, np.pi]")
tanh = _elementwise("tanh", "The hyperbolic tangent of each element.", "[-1, 0, 1]")
floor = _elementwise("floor", "Each element rounded down.", "[1.7, -1.2]")
ceil = _elementwise("ceil", "Each element rounded up.", "[1.2, -1.7]")
isnan = _elementwise("isnan", "Which elements are nan.", "[1, np.nan]", "is_nan")

absolute = _elementwise("absolute", "As `np.abs`.", "[-1, 2]", "abs")
negative = _elementwise("negative", "Each element with the other sign.", "[-1, 2]")
sign = _elementwise("sign", "-1, 0 or 1, by each element's sign.", "[-3, 0, 2]")
log2 = _elementwise("log2", "The logarithm to base 2 of each element.", "[1, 8]", "log")
log10 = _elementwise("log10", "The logarithm to base 10 of each element.", "[1, 100]", "log")
log1p = _elementwise("log1p", "`log(1 + x)`, exactly even for a small x.", "[0, 1]")
expm1 = _elementwise("expm1", "`exp(x) - 1`, exactly even for a small x.", "[0, 1]")
tan = _elementwise("tan", "The tangent of each element, in radians.", "[0, np.pi / 4]")
arcsin = _elementwise("arcsin", "The angle whose sine each element is.", "[0, 1]", "asin")
arccos = _elementwise("arccos", "The angle whose cosine each element is.", "[0, 1]", "acos")
arctan = _elementwise("arctan", "The angle whose tangent each element is.", "[0, 1]", "atan")
isinf = _elementwise("isinf", "Which elements are infinite.", "[1, np.inf]", "is_inf")
isfinite = _elementwise("isfinite", "Which elements are neither nan nor infinite.", "[1, np.nan]", "is_finite")
logical_not = _elementwise("logical_not", "Which elements are false.", "[true, false]")

add = _pairwise("add", "x1 + x2, element by element.", "[1, 2], 10")
subtract = _pairwise("subtract", "x1 - x2, element by element.", "[1, 2], 10")
multiply = _pairwise("multiply", "x1 * x2, element by element.", "[1, 2], 10")
divide = _pairwise("divide", "x1 / x2, element by element.", "[1, 2], 10")
mod = _pairwise("mod", "x1 % x2, element by element.", "[5, 6], 3")
arctan2 = _pairwise("arctan2", "The angle of each point whose y is x1 and whose x is x2.", "1, -1")
equal = _pairwise("equal", "Which pairs of elements are equal.", "[1, 2], 2")
not_equal = _pairwise("not_equal", "Which pairs of elements differ.", "[1, 2], 2")
greater = _pairwise("greater", "Where x1 > x2.", "[1, 3], 2")
greater_equal = _pairwise("greater_equal", "Where x1 >= x2.", "[1, 2], 2")
less = _pairwise("less", "Where x1 < x2.", "[1, 3], 2")
less_equal = _pairwise("less_equal", "Where x1 <= x2.", "[2, 3], 2")
logical_and = _pairwise("logical_and", "Where both are true.", "[true, false], true")
logical_or = _pairwise("logical_or", "Where either is true.", "[true, false], false")
logical_xor = _pairwise("logical_xor", "Where just one of the two is true.", "[true, false], true")
power = _pairwise("power", "x1 to the power x2, element by element.", "[2, 3], 2")
maximum = _pairwise("maximum", "The larger of each pair of elements.", "[-1, 2], 0")
minimum = _pairwise("minimum", "The smaller of each pair of elements.", "[-1, 2], 0")


@host_function("np.round", "np.around", example="np.round([1.234, 5.678], 1)")
def round_(a: Any, decimals: int = 0) -> Any:
    """Each element rounded to so many decimals; a half goes to the even neighbour."""
    return quietly(np.round, as_array(a, "np.round", "tf.round(...)"), decimals)


@host_function("np.clip", example="np.clip([-5, 0.5, 5], 0, 1)")
def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    """Each element held between two bounds. A bound may be none."""
    clipped = as_array(a, "np.clip", "clip_by_value(...)").copy()
    for bound, keep in ((a_min, np.maximum), (a_max, np.minimum)):
        if bound is not None:
            clipped = quietly(keep, *promoted(*as_operands("np.clip", clipped, bound)))
    return clipped


@host_function("np.nan_to_num", example="np.nan_to_num([1, np.nan])")
def nan_to_num(x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    """A copy with nan replaced by 0, and infinities by very large numbers."""
    return quietly(np.nan_to_num, as_array(x, "np.nan_to_num"), nan=nan, posinf=posinf, neginf=neginf)


@host_function("np.where", example="np.where(np.array([1, -2, 3]) > 0, 1, 0)")
def where(condition: Any, x: Any = None, y: Any = None) -> Any:
    """Elements of x where the condition holds and of y elsewhere; with the condition alone, its true indices."""
    if x is None and y is None:
        return as_counts(np.where(np.atleast_1d(as_array(condition, "np.where", "tf.where(...)"))))
    condition, x, y = as_operands("np.where", condition, x, y)
    return quietly(np.where, condition, *promoted(x, y))


@host_function("np.isclose", example="np.isclose([0.1 + 0.2, 1], 0.3)")
def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    """Which pairs of elements are equal to within a tolerance."""
    return quietly(np.isclose, *as_operands("np.isclose", a, b), float(rtol), float(atol), equal_nan)


@host_function("np.interp", example="np.interp([1.5], [1, 2], [10, 20])")
def interp(x: Any, xp: Any, fp: Any) -> Any:
    """For each x, the height of the straight lines that join the points (xp, fp)."""
    return quietly(np.interp, *(as_array(each, "np.interp") for each in (x, xp, fp)))


@host_function("np.allclose", example="np.allclose([0.1 + 0.2], [0.3])")
def allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether two arrays are equal to within a tolerance."""
    return quietly(np.allclose, *as_operands("np.allclose", a, b), float(rtol), float(atol), equal_nan)


@host_function("np.array_equal", example="np.array_equal([1, 2], [1, 2])")
def array_equal(a1: Any, a2: Any) -> bool:
    """Whether two arrays have the same shape and the same elements."""
    return np.array_equal(as_array(a1, "np.array_equal"), as_array(a2, "np.array_equal"))
