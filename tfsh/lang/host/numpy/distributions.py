"""`np.random`: NumPy's legacy generator, so that a seed gives the numbers that textbooks show.

Each workspace has a generator of its own, and NumPy's global one is left alone.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.errors import TfshTypeError
from tfsh.lang.host.arrays import as_array, as_numpy_dtype, as_operands, as_sizes
from tfsh.lang.host.integers import as_counts
from tfsh.lang.host.kinds import SYMBOLIC, describe, needs_a_value
from tfsh.runtime.context import current_context


def _size(size: Any, user: str) -> Any:
    if size is None:
        return None
    sizes = as_sizes(size, user)
    limits.check_array(sizes, 8)
    return sizes


@host_function("np.random.seed", example="np.random.seed(0); np.random.rand()")
def seed(seed: Any = None) -> None:
    """Make the numbers of `np.random` repeatable. Random ops in the graph follow `set_random_seed` instead."""
    current_context().random.seed(None if seed is None else as_array(seed, "np.random.seed")[()])


@host_function("np.random.rand", example="np.random.rand(2, 3)")
def rand(*sizes: int) -> Any:
    """Uniform numbers from 0 up to 1, in an array of these sizes."""
    return current_context().random.random_sample(_size(sizes or None, "np.random.rand"))


@host_function("np.random.randn", example="np.random.randn(2, 3)")
def randn(*sizes: int) -> Any:
    """Normal numbers with mean 0 and standard deviation 1, in an array of these sizes."""
    return current_context().random.standard_normal(_size(sizes or None, "np.random.randn"))


@host_function("np.random.random", "np.random.random_sample", example="np.random.random(3)")
def random(size: Any = None) -> Any:
    """Uniform numbers from 0 up to 1, in an array of this shape."""
    return current_context().random.random_sample(_size(size, "np.random.random"))


@host_function("np.random.standard_normal", example="np.random.standard_normal([2, 3])")
def standard_normal(size: Any = None) -> Any:
    """Normal numbers with mean 0 and standard deviation 1, in an array of this shape."""
    return current_context().random.standard_normal(_size(size, "np.random.standard_normal"))


@host_function("np.random.binomial", example="np.random.binomial(1, 0.5, size=5)")
def binomial(n: Any, p: Any, size: Any = None) -> Any:
    """How many of n tries succeed, if each does with probability p."""
    n, p = as_operands("np.random.binomial", n, p)
    if n.dtype == np.int64:  # The generator counts in C's `long`, and refuses a wider dtype.
        n = np.array(n.tolist(), np.long)
    return as_counts(current_context().random.binomial(n, p, _size(size, "np.random.binomial")))


@host_function("np.random.randint", example="np.random.randint(1, 7, size=5)")
def randint(low: Any, high: Any = None, size: Any = None, dtype: Any = "int64") -> Any:
    """Integers from low up to, but not including, high. With one bound, from 0 up to it."""
    low, high = as_operands("np.random.randint", *((0, low) if high is None else (low, high)))
    drawn = current_context().random.randint(low, high, _size(size, "np.random.randint"), as_numpy_dtype(dtype))
    return drawn if isinstance(drawn, np.ndarray) else int(drawn)


@host_function("np.random.uniform", example="np.random.uniform(-1, 1, size=[2, 2])")
def uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    """Uniform numbers from low up to high."""
    low, high = as_operands("np.random.uniform", low, high)
    return current_context().random.uniform(low, high, _size(size, "np.random.uniform"))


@host_function("np.random.normal", example="np.random.normal(0, 0.1, size=3)")
def normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    """Normal numbers with mean `loc` and standard deviation `scale`."""
    loc, scale = as_operands("np.random.normal", loc, scale)
    return current_context().random.normal(loc, scale, _size(size, "np.random.normal"))


@host_function("np.random.permutation", example="np.random.permutation(5)")
def permutation(x: Any) -> Any:
    """The numbers 0 to x - 1 in random order, or a shuffled copy of an array's rows."""
    items = as_array(x, "np.random.permutation", "random_shuffle(...)")
    if items.ndim == 0:
        items = np.arange(*_size(x, "np.random.permutation"), dtype=np.int64)
    return current_context().random.permutation(items)


@host_function("np.random.shuffle", example="a = np.arange(5); np.random.shuffle(a); a")
def shuffle(x: Any) -> None:
    """Shuffle a list, or an array's rows, in place."""
    if isinstance(x, SYMBOLIC):
        raise needs_a_value(x, "np.random.shuffle", "random_shuffle(...)")
    if not isinstance(x, list | np.ndarray):
        raise TfshTypeError(
            "bad-argument",
            f"np.random.shuffle changes a list or an array in place, and this is {describe(x)}",
            help="`np.random.permutation(x)` gives a shuffled copy",
        )
    current_context().random.shuffle(x)


@host_function("np.random.choice", example="np.random.choice(10, size=3, replace=false)")
def choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    """A random sample of a vector's elements, or of the numbers 0 to a - 1, with probabilities p."""
    items = as_array(a, "np.random.choice")
    if items.ndim == 0 and not replace:
        _size(a, "np.random.choice")
    chances = None if p is None else as_array(p, "np.random.choice")
    drawn = current_context().random.choice(items, _size(size, "np.random.choice"), replace, chances)
    return drawn if items.ndim else as_counts(drawn)
