"""The built-in functions that the language shares with Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.lang.host.arrays import NumpyType, as_integer, quietly
from tfsh.lang.host.kinds import SYMBOLIC, Type, needs_a_value
from tfsh.lang.host.operators import BINARY
from tfsh.lang.host.sequences import Lazy, collect, in_order, iterate, length_of
from tfsh.lang.host.text import only_element, to_repr, to_str


def _host(value: Any, user: str, instead: str) -> Any:
    if isinstance(value, SYMBOLIC):
        raise needs_a_value(value, user, instead)
    return value


@host_function("builtins.len", example="len([4, 5, 6])")
def len_(obj: Any) -> int:
    """The number of items in a list, a dict or a string, or of rows in an array."""
    return len(_host(obj, "len", "tf.shape(t)[0]"))


@host_function("builtins.range", example="list(range(2, 10, 3))")
def range_(start: int, stop: int | None = None, step: int = 1) -> range:
    """The integers from start up to, but not including, stop. With one argument, from 0 up to it."""
    bounds = (0, start, step) if stop is None else (start, stop, step)
    return range(*(as_integer(_host(bound, "range", "tf.range(...)"), "range") for bound in bounds))


@host_function("builtins.str", example='"step " + str(3)')
def str_(object: Any = "") -> str:
    """A value as `print` shows it."""
    return to_str(object)


@host_function("builtins.repr", example="repr(np.arange(3))")
def repr_(obj: Any) -> str:
    """A value as it shows inside a list."""
    return to_repr(obj)


@host_function("builtins.int", example='int(2.9) + int("4")')
def int_(x: Any = 0, base: int | None = None) -> int:
    """A number cut to a whole one, or the integer that a string spells."""
    value = only_element(_host(x, "int", "cast(t, i32)"))
    return int(value) if base is None else int(value, base)


@host_function("builtins.float", example='float("1.5")')
def float_(x: Any = 0.0) -> float:
    """A number, or the number that a string spells, as a float."""
    return float(only_element(_host(x, "float", "cast(t, f32)")))


@host_function("builtins.list", example="list(range(3))")
def list_(iterable: Any = ()) -> list[Any]:
    """A new list of the items."""
    return collect(_host(iterable, "list", "unstack(t)"))


@host_function("builtins.type", example="type(const 3)")
def type_(object: Any) -> Type:
    """What kind of value this is."""
    return NumpyType(object.dtype) if isinstance(object, np.number | np.bool_) else Type(type(object))


@host_function("builtins.abs", example="abs(-3)")
def abs_(x: Any) -> Any:
    """A number without its sign. On a tensor, it adds an Abs node."""
    return abs(x) if isinstance(x, SYMBOLIC) else quietly(abs, x)


@host_function("builtins.round", example="round(3.14159, 2)")
def round_(number: Any, ndigits: int | None = None) -> Any:
    """A number rounded to a whole one, or to so many decimals. A half goes to the even neighbour."""
    if isinstance(_host(number, "round", "tf.round(t)"), np.floating):
        return quietly(np.round, number, ndigits or 0)  # In NumPy 1 the result stayed a float.
    if ndigits is None:
        return round(number)
    # Python would work out 10 ** -ndigits, however long that takes.
    return round(number, max(as_integer(ndigits, "round"), -limits.INTEGER_BITS // 3))


def _extreme(choose: Callable[..., Any], values: tuple[Any, ...], key: Any, default: Any) -> Any:
    name = choose.__name__
    items = iterate(_host(values[0], name, f"reduce_{name}(t)") if len(values) == 1 else values, name)
    return in_order(choose, items, key, f"tf.{name}imum(a, b)", **({} if default is ... else {"default": default}))


@host_function("builtins.min", example="min([3, 1, 2])")
def min_(*values: Any, key: Any = None, default: Any = ...) -> Any:
    """The smallest of several values, or of a list's items."""
    return _extreme(min, values, key, default)


@host_function("builtins.max", example="max(3, 7)")
def max_(*values: Any, key: Any = None, default: Any = ...) -> Any:
    """The largest of several values, or of a list's items."""
    return _extreme(max, values, key, default)


@host_function("builtins.sum", example="sum([1, 2, 3])")
def sum_(iterable: Any, start: Any = 0) -> Any:
    """The items added up, one after another. Over a list of tensors, it adds an Add node for each."""
    total, add = start, BINARY["+"]
    for item in iterate(_host(iterable, "sum", "reduce_sum(t)"), "sum"):
        total = total + item if isinstance(item, SYMBOLIC) or isinstance(total, SYMBOLIC) else add(total, item)
    return total


@host_function("builtins.zip", example='list(zip([1, 2], ["a", "b"]))')
def zip_(*iterables: Any) -> Lazy:
    """The first items of several lists as a tuple, then their second items, and so on to the end of the shortest."""
    items = zip(*(iterate(each, "zip") for each in iterables), strict=False)
    return Lazy("zip", items, min(map(length_of, iterables), default=0), iterables)


@host_function("builtins.enumerate", example='for i, word in enumerate(["a", "b"]) { print i, word }')
def enumerate_(iterable: Any, start: int = 0) -> Lazy:
    """Each item with its number, as a pair."""
    return Lazy("enumerate", enumerate(iterate(iterable, "enumerate"), start), length_of(iterable), [iterable])


@host_function("builtins.sorted", example="sorted([3, 1, 2], reverse=true)")
def sorted_(iterable: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    """A new list of the items, in order."""
    return in_order(sorted, collect(iterable, "sorted"), key, "top_k(...)", reverse=bool(reverse))
