"""The `np.` functions that sum up an array, whole or along an axis. Those with `nan` in their names pass over nan."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.lang.host.arrays import (
    as_array,
    as_axes,
    as_integer,
    as_numpy_dtype,
    quietly,
)
from tfsh.lang.host.integers import as_counts, dtype_of_total
from tfsh.lang.host.numpy.elements import offer


def _reduction(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        array = as_array(a, f"np.{name}", _in_a_graph(name))
        result = quietly(getattr(np, name), array, axis=as_axes(axis), keepdims=keepdims)
        return as_counts(result) if "arg" in name or name == "count_nonzero" else result

    return offer(call, name, help, "[[1, 0], [3, 4]], axis=1")


def _total(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
        array = as_array(a, f"np.{name}", _in_a_graph(name))
        kept_in = _optional(dtype, None if name.endswith("mean") else dtype_of_total(array))
        return quietly(getattr(np, name), array, as_axes(axis), kept_in, keepdims=keepdims)

    return offer(call, name, help, "[[1, 2], [3, 4]], axis=0")


def _optional(dtype: Any, default: Any = None) -> Any:
    return default if dtype is None else as_numpy_dtype(dtype)


def _spread(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any, axis: Any = None, dtype: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
        array = as_array(a, f"np.{name}", "nn.moments(...)")
        return quietly(getattr(np, name), array, as_axes(axis), _optional(dtype), ddof=ddof, keepdims=keepdims)

    return offer(call, name, help, "[1, 2, 3, 4]")


def _running(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any, axis: int | None = None, dtype: Any = None) -> Any:
        array = as_array(a, f"np.{name}", f"tf.{name}(...)")
        return quietly(getattr(np, name), array, axis, _optional(dtype, dtype_of_total(array)))

    return offer(call, name, help, "[1, 2, 3]")


def _cut(name: str, help: str, q: str) -> Callable[..., Any]:
    def call(a: Any, q: Any, axis: Any = None, *, interpolation: str = "linear", keepdims: bool = False) -> Any:
        array, cuts = as_array(a, f"np.{name}"), as_array(q, f"np.{name}")
        limits.check_array((*cuts.shape, *np.zeros_like(array, bool).any(as_axes(axis)).shape), 8)
        return quietly(getattr(np, name), array, cuts, as_axes(axis), method=interpolation, keepdims=keepdims)

    return offer(call, name, help, f"[1, 2, 3, 4, 5], {q}")


def _in_a_graph(name: str) -> str:
    if name in ("sum", "mean", "prod", "min", "max", "all", "any"):
        return f"reduce_{name}(...)"
    return f"tf.{name}(...)" if name in ("argmin", "argmax", "count_nonzero") else ""


sum_ = _total("sum", "The sum of all elements, or the sums along an axis.")
mean = _total("mean", "The mean of all elements, or the means along an axis.")
min_ = _reduction("min", "The smallest element, or the smallest along an axis.")
max_ = _reduction("max", "The largest element, or the largest along an axis.")
argmin = _reduction("argmin", "The index of the smallest element, in the flattened array or along an axis.")
argmax = _reduction("argmax", "The index of the largest element, in the flattened array or along an axis.")
all_ = _reduction("all", "Whether every element is true, overall or along an axis.")
any_ = _reduction("any", "Whether some element is true, overall or along an axis.")
prod = _total("prod", "The product of all elements, or the products along an axis.")
amin = _reduction("amin", "As `np.min`.")
amax = _reduction("amax", "As `np.max`.")
ptp = _reduction("ptp", "The largest element less the smallest, overall or along an axis.")
median = _reduction("median", "The middle element by size, overall or along an axis.")
count_nonzero = _reduction("count_nonzero", "How many elements are true, or not 0, overall or along an axis.")
std = _spread("std", "The standard deviation of all elements, or along an axis.")
var = _spread("var", "The variance of all elements, or along an axis.")
cumsum = _running("cumsum", "The running totals, of the flattened array or along an axis.")
cumprod = _running("cumprod", "The running products, of the flattened array or along an axis.")
percentile = _cut("percentile", "The value below which q percent of the elements lie.", "[25, 75]")
quantile = _cut("quantile", "The value below which the share q of the elements lie.", "0.25")

nansum = _total("nansum", "As `np.sum`, passing over nan.")
nanprod = _total("nanprod", "As `np.prod`, passing over nan.")
nanmean = _total("nanmean", "As `np.mean`, passing over nan.")
nanmin = _reduction("nanmin", "As `np.min`, passing over nan.")
nanmax = _reduction("nanmax", "As `np.max`, passing over nan.")
nanargmin = _reduction("nanargmin", "As `np.argmin`, passing over nan.")
nanargmax = _reduction("nanargmax", "As `np.argmax`, passing over nan.")
nanmedian = _reduction("nanmedian", "As `np.median`, passing over nan.")
nanstd = _spread("nanstd", "As `np.std`, passing over nan.")
nanvar = _spread("nanvar", "As `np.var`, passing over nan.")
nancumsum = _running("nancumsum", "As `np.cumsum`, passing over nan.")
nanpercentile = _cut("nanpercentile", "As `np.percentile`, passing over nan.", "50")
nanquantile = _cut("nanquantile", "As `np.quantile`, passing over nan.", "0.5")


@host_function("np.average", example="np.average([1, 2], weights=[3, 1])")
def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    """The mean, in which each element counts as much as its weight."""
    weights = None if weights is None else as_array(weights, "np.average")
    return quietly(np.average, as_array(a, "np.average", "reduce_mean(...)"), as_axes(axis), weights)


@host_function("np.diff", example="np.diff([1, 4, 9])")
def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    """Each element less the one before it, along an axis, n times over."""
    array = as_array(a, "np.diff")
    return quietly(np.diff, array, min(as_integer(n, "np.diff"), max(array.shape, default=1)), axis)
