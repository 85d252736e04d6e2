"""The `np.` functions that sort, search and count."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.errors import TfshValueError
from tfsh.lang.host.arrays import (
    Array,
    as_array,
    as_integer,
    check_joined,
    quietly,
)
from tfsh.lang.host.integers import as_counts
from tfsh.lang.host.numpy.elements import offer


@host_function("np.argsort", example="np.argsort([30, 10, 20])")
def argsort(a: Any, axis: int | None = -1) -> Any:
    """The indices that would sort the array. Equal elements keep their order."""
    return as_counts(np.argsort(as_array(a, "np.argsort", "top_k(...)"), axis, kind="stable"))


@host_function("np.unique", example="np.unique([3, 1, 3], return_counts=true)")
def unique(
    ar: Any, return_index: Any = False, return_inverse: Any = False, return_counts: Any = False, axis: Any = None
) -> Any:
    """The distinct elements, sorted."""
    found = np.unique(as_array(ar, "np.unique", "tf.unique(...)"), return_index, return_inverse, return_counts, axis)
    return (found[0], *as_counts(found[1:])) if isinstance(found, tuple) else found


@host_function("np.sort", example="np.sort([3, 1, 2])")
def sort(a: Any, axis: int | None = -1) -> Array:
    """A copy in rising order, along the last axis or another. nan comes last."""
    return np.sort(as_array(a, "np.sort", "tf.sort(...)"), axis)


@host_function("np.searchsorted", example="np.searchsorted([10, 20, 30], 25)")
def searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    """Where each of v would go in the sorted vector a."""
    a, v = _comparable("np.searchsorted", a, v)
    return as_counts(np.searchsorted(a, v, side))


@host_function("np.digitize", example="np.digitize([5, 25], [10, 20])")
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    """The number of each element's bin. `bins` are the edges, and what lies below the first is in bin 0."""
    return as_counts(np.digitize(as_array(x, "np.digitize"), as_array(bins, "np.digitize"), right))


@host_function("np.nonzero", example="np.nonzero([0, 7, 8])")
def nonzero(a: Any) -> Any:
    """The indices of the elements that are true, or not 0, as one vector for each axis."""
    return as_counts(np.nonzero(_searched(a, "np.nonzero")))


@host_function("np.flatnonzero", example="np.flatnonzero([0, 7, 8])")
def flatnonzero(a: Any) -> Array:
    """The indices of the elements that are true, or not 0, in the flattened array."""
    return as_counts(np.flatnonzero(_searched(a, "np.flatnonzero")))


@host_function("np.argwhere", example="np.argwhere(np.eye(2))")
def argwhere(a: Any) -> Array:
    """A row of indices for each element that is true, or not 0."""
    return as_counts(np.argwhere(_searched(a, "np.argwhere")))


def _searched(a: Any, user: str) -> Array:
    array = np.atleast_1d(as_array(a, user, "tf.where(...)"))
    limits.check_array([int(np.count_nonzero(array)), array.ndim], 8)
    return array


def _comparable(user: str, *values: Any) -> list[Array]:
    arrays = [as_array(value, user) for value in values]
    check_joined(arrays)
    return arrays


@host_function("np.isin", example="np.isin([1, 2, 3], [2, 5])")
def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Array:
    """Which elements are among the test elements."""
    element, test_elements = _comparable("np.isin", element, test_elements)
    return np.isin(element, test_elements, invert=invert)


def _of_sets(name: str, help: str) -> Callable[..., Any]:
    def call(ar1: Any, ar2: Any) -> Array:
        return getattr(np, name)(*_comparable(f"np.{name}", ar1, ar2))

    return offer(call, name, help, "[1, 2, 3], [2, 5]")


setdiff1d = _of_sets("setdiff1d", "The distinct elements that are in the first and not the second, sorted.")
intersect1d = _of_sets("intersect1d", "The distinct elements that are in both, sorted.")
union1d = _of_sets("union1d", "The distinct elements that are in either, sorted.")


@host_function("np.bincount", example="np.bincount([0, 2, 2])")
def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    """How often each of 0, 1, 2 and so on occurs among some integers."""
    x, minlength = as_array(x, "np.bincount"), as_integer(minlength, "np.bincount")
    x = x if x.size else x.astype(np.int64)
    limits.check_array([max(minlength, int(x.max(initial=0)) if x.dtype.kind in "iu" else 0)], 8)
    return as_counts(np.bincount(x, None if weights is None else as_array(weights, "np.bincount"), minlength))


@host_function("np.histogram", example="counts, edges = np.histogram([1, 2, 2, 5], bins=2); counts")
def histogram(a: Any, bins: Any = 10, range: Any = None, *, weights: Any = None, density: bool = False) -> Any:
    """How many elements fall in each bin, and the bins' edges. `bins` is their number, or the edges."""
    bins = as_array(bins, "np.histogram")
    if bins.dtype.kind not in "iuf":  # NumPy's rules, such as "auto", can ask for any number of bins.
        raise TfshValueError("bad-argument", "`bins` is a number, or a list of edges", help="write bins=20")
    if not bins.ndim:
        limits.check_array([as_integer(bins, "np.histogram")], 16)
    ends, weights = (None if each is None else as_array(each, "np.histogram") for each in (range, weights))
    counts, edges = quietly(np.histogram, as_array(a, "np.histogram"), bins[()], ends, density=density, weights=weights)
    return as_counts(counts) if weights is None else counts, edges
