"""The `np.` functions that compute: element by element, along an axis, and on matrices.

Each lists the parameters that programs may use, so NumPy's `out=` and its like stay out of reach.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.interrupts import stoppable
from tfsh.lang.host.arrays import (
    Array,
    as_array,
    as_axes,
    as_numpy_dtype,
    check_broadcast,
    check_product,
    promoted,
    quietly,
)


def offer(call: Callable[..., Any], name: str, help: str, arguments: str) -> Callable[..., Any]:
    """Offer one of a family of like functions as `np.NAME`."""
    call.__name__ = call.__qualname__ = name
    call.__doc__ = help
    return host_function(f"np.{name}", example=f"np.{name}({arguments})")(call)


def _operands(name: str, *values: Any) -> list[Array]:
    arrays = [as_array(value, f"np.{name}") for value in values]
    check_broadcast(*arrays)
    return arrays


def _elementwise(name: str, help: str, arguments: str, graph_name: str = "") -> Callable[..., Any]:
    def call(x: Any) -> Any:
        array = as_array(x, f"np.{name}", f"tf.{graph_name or name}(...)")
        if name in ("floor", "ceil") and array.dtype.kind != "f":
            array = array.astype(np.promote_types(array.dtype, np.float16))  # As NumPy 1 did.
        return quietly(getattr(np, name), array)

    return offer(call, name, help, arguments)


def _pairwise(name: str, help: str, arguments: str) -> Callable[..., Any]:
    def call(x1: Any, x2: Any) -> Any:
        return quietly(getattr(np, name), *promoted(*_operands(name, x1, x2)))

    return offer(call, name, help, arguments)


def _reduction(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        array = as_array(a, f"np.{name}", f"tf.{name}(...)" if name.startswith("arg") else f"reduce_{name}(...)")
        return quietly(getattr(np, name), array, axis=as_axes(axis), keepdims=keepdims)

    return offer(call, name, help, "[[1, 0], [3, 4]], axis=1")


def _total(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
        array = as_array(a, f"np.{name}", f"reduce_{name}(...)")
        return quietly(getattr(np, name), array, as_axes(axis), _optional(dtype), keepdims=keepdims)

    return offer(call, name, help, "[[1, 2], [3, 4]], axis=0")


def _optional(dtype: Any) -> Any:
    return None if dtype is None else as_numpy_dtype(dtype)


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

power = _pairwise("power", "x1 to the power x2, element by element.", "[2, 3], 2")
maximum = _pairwise("maximum", "The larger of each pair of elements.", "[-1, 2], 0")
minimum = _pairwise("minimum", "The smaller of each pair of elements.", "[-1, 2], 0")

sum_ = _total("sum", "The sum of all elements, or the sums along an axis.")
mean = _total("mean", "The mean of all elements, or the means along an axis.")
min_ = _reduction("min", "The smallest element, or the smallest along an axis.")
max_ = _reduction("max", "The largest element, or the largest along an axis.")
argmin = _reduction("argmin", "The index of the smallest element, in the flattened array or along an axis.")
argmax = _reduction("argmax", "The index of the largest element, in the flattened array or along an axis.")
all_ = _reduction("all", "Whether every element is true, overall or along an axis.")
any_ = _reduction("any", "Whether some element is true, overall or along an axis.")


@host_function("np.std", example="np.std([1, 2, 3, 4])")
def std(a: Any, axis: Any = None, dtype: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    """The standard deviation of all elements, or along an axis."""
    array = as_array(a, "np.std", "nn.moments(...)")
    return quietly(np.std, array, as_axes(axis), _optional(dtype), ddof=ddof, keepdims=keepdims)


@host_function("np.cumsum", example="np.cumsum([1, 2, 3])")
def cumsum(a: Any, axis: int | None = None, dtype: Any = None) -> Any:
    """The running totals, of the flattened array or along an axis."""
    return quietly(np.cumsum, as_array(a, "np.cumsum", "tf.cumsum(...)"), axis, _optional(dtype))


@host_function("np.round", example="np.round([1.234, 5.678], 1)")
def round_(a: Any, decimals: int = 0) -> Any:
    """Each element rounded to so many decimals; a half goes to the even neighbour."""
    return quietly(np.round, as_array(a, "np.round", "tf.round(...)"), decimals)


@host_function("np.clip", example="np.clip([-5, 0.5, 5], 0, 1)")
def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    """Each element held between two bounds. A bound may be none."""
    clipped = as_array(a, "np.clip", "clip_by_value(...)").copy()
    for bound, keep in ((a_min, np.maximum), (a_max, np.minimum)):
        if bound is not None:
            clipped = quietly(keep, *promoted(*_operands("clip", clipped, bound)))
    return clipped


@host_function("np.nan_to_num", example="np.nan_to_num([1, np.nan])")
def nan_to_num(x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    """A copy with nan replaced by 0, and infinities by very large numbers."""
    return quietly(np.nan_to_num, as_array(x, "np.nan_to_num"), nan=nan, posinf=posinf, neginf=neginf)


@host_function("np.where", example="np.where(np.array([1, -2, 3]) > 0, 1, 0)")
def where(condition: Any, x: Any = None, y: Any = None) -> Any:
    """Elements of x where the condition holds and of y elsewhere; with the condition alone, its true indices."""
    if x is None and y is None:
        return np.where(np.atleast_1d(as_array(condition, "np.where", "tf.where(...)")))
    condition, x, y = _operands("where", condition, x, y)
    return quietly(np.where, condition, *promoted(x, y))


@host_function("np.argsort", example="np.argsort([30, 10, 20])")
def argsort(a: Any, axis: int | None = -1) -> Any:
    """The indices that would sort the array. Equal elements keep their order."""
    return np.argsort(as_array(a, "np.argsort", "top_k(...)"), axis, kind="stable")


@host_function("np.unique", example="np.unique([3, 1, 3], return_counts=true)")
def unique(
    ar: Any, return_index: Any = False, return_inverse: Any = False, return_counts: Any = False, axis: Any = None
) -> Any:
    """The distinct elements, sorted."""
    return np.unique(as_array(ar, "np.unique", "tf.unique(...)"), return_index, return_inverse, return_counts, axis)


@host_function("np.matmul", example="np.matmul([[1, 2]], [[3], [4]])")
def matmul(a: Any, b: Any) -> Any:
    """The matrix product, as `a @ b`."""
    a, b = (as_array(value, "np.matmul", "tf.matmul(...)") for value in (a, b))
    check_product(a, b)
    return quietly(stoppable(np.matmul), a, b)


@host_function("np.dot", example="np.dot([1, 2], [3, 4])")
def dot(a: Any, b: Any) -> Any:
    """The dot product of two vectors, or the product of two matrices."""
    a, b = (as_array(value, "np.dot", "tf.matmul(...)") for value in (a, b))
    if b.ndim > 2:
        limits.check_array((*a.shape[:-1], *b.shape[:-2], b.shape[-1]), max(a.itemsize, b.itemsize))
    else:
        check_product(a, b)
    return quietly(stoppable(np.dot), a, b)


@host_function("np.allclose", example="np.allclose([0.1 + 0.2], [0.3])")
def allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether two arrays are equal to within a tolerance."""
    return quietly(np.allclose, *_operands("allclose", a, b), float(rtol), float(atol), equal_nan)


@host_function("np.array_equal", example="np.array_equal([1, 2], [1, 2])")
def array_equal(a1: Any, a2: Any) -> bool:
    """Whether two arrays have the same shape and the same elements."""
    return np.array_equal(as_array(a1, "np.array_equal"), as_array(a2, "np.array_equal"))
