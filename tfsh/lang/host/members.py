"""The attributes and methods of host values. The lists here are all there is: nothing else of Python's is in reach."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import TfshAttributeError, TfshError, TfshTypeError
from tfsh.graph.wording import nearest
from tfsh.lang.host import numpy_math
from tfsh.lang.host.arrays import Array, as_sizes, cast
from tfsh.lang.host.kinds import WHERE_NONE_COMES_FROM, describe
from tfsh.lang.host.sequences import check_length, collect

Getter = Callable[[Any], Any]


class Method:
    """A method of one host value, waiting to be called."""

    __slots__ = ("_call", "_name", "_owner")

    def __init__(self, name: str, call: Callable[..., Any], owner: object) -> None:
        self._name = name
        self._call = call
        self._owner = owner

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._call(self._owner, *arguments, **options)

    def __repr__(self) -> str:
        return f"<method {self._name} of {describe(self._owner)}; call it with {self._name}(...)>"


def _methods(**calls: Callable[..., Any]) -> dict[str, Getter]:
    def getter(name: str) -> Getter:
        return lambda owner: Method(name, calls[name], owner)

    return {name: getter(name) for name in calls}


def _attributes(*names: str) -> dict[str, Getter]:
    return {name: attrgetter(name) for name in names}


def astype(array: Any, dtype: Any) -> Any:
    converted = cast(np.asarray(array), dtype)
    return converted if isinstance(array, np.ndarray) else converted[()]


def reshape(array: Array, *shape: Any, order: Any = "C") -> Array:
    return array.reshape(as_sizes(shape[0] if len(shape) == 1 else shape, "reshape"), order=order)


def tolist(array: Array) -> Any:
    check_length(range(array.size))
    return array.tolist()


def extend(items: list[Any], more: Any) -> None:
    items.extend(collect(more, "extend"))


def _searching(method: Callable[..., Any]) -> Callable[..., Any]:
    """Python compares and hashes nested values in C, where Ctrl-C does not reach."""

    def search(owner: Any, wanted: Any, /, *more: Any) -> Any:
        limits.check_nesting(wanted)
        return method(owner, wanted, *more)

    search.__qualname__ = method.__name__
    return search


def join(separator: Any, items: Any) -> Any:
    parts = collect(items, "join")
    for part in parts:
        if not isinstance(part, str if isinstance(separator, str) else bytes):
            raise TfshTypeError(
                "bad-argument",
                f"join puts strings together, and one of these items is {describe(part)}",
                help='convert each first: ", ".join([str(x) for x in items])',
            )
    limits.check_allocation(sum(map(len, parts)) + len(separator) * len(parts), "a string this long")
    return separator.join(parts)


_ARRAY = _attributes("shape", "dtype", "ndim", "size", "T") | _methods(
    astype=astype,
    reshape=reshape,
    flatten=lambda array, order="C": array.flatten(order),
    ravel=lambda array, order="C": array.ravel(order),
    transpose=lambda array, *axes: array.transpose(*axes),
    copy=lambda array: array.copy(),
    tolist=tolist,
    dot=numpy_math.dot,
    sum=numpy_math.sum_,
    mean=numpy_math.mean,
    std=numpy_math.std,
    min=numpy_math.min_,
    max=numpy_math.max_,
    argmax=numpy_math.argmax,
    argmin=numpy_math.argmin,
    all=numpy_math.all_,
    any=numpy_math.any_,
    round=numpy_math.round_,
)

# Strings come first, since NumPy's own strings are also NumPy scalars.
_MEMBERS: tuple[tuple[Any, Mapping[str, Getter]], ...] = (
    (list, _methods(append=list.append, extend=extend, pop=list.pop, index=_searching(list.index))),
    (str, _methods(join=join, split=str.split, startswith=str.startswith, endswith=str.endswith)),
    (bytes, _methods(join=join, split=bytes.split, startswith=bytes.startswith, endswith=bytes.endswith)),
    ((np.ndarray, np.generic), _ARRAY),
    (dict, _methods(keys=dict.keys, values=dict.values, items=dict.items, get=_searching(dict.get))),
    (tuple, _methods(index=_searching(tuple.index))),
    (np.dtype, _attributes("name")),
)

_ALREADY_A_VALUE = "this is already a value, so use it as it is; only a tensor needs to be run"
# What Python and TensorFlow programmers reach for, and how it is said here.
_INSTEAD = {
    "format": 'write an f-string: f"loss {l:.3f}"',
    "eval": _ALREADY_A_VALUE,
    "numpy": _ALREADY_A_VALUE,
    "item": "use `float(a)` or `int(a)`",
    "sort": "use `sorted(items)`, or `np.argsort(a)`",
    "reverse": "use `items[::-1]`",
    "length": "use `len(x)`",
    "get_shape": "an array has `.shape`",
    "as_list": "use `list(x)`",
    "squeeze": "use `np.squeeze(a)`",
    "next_batch": "cut minibatches with a loop: for xb, yb in batches(X, y, size=100) { ... }",
    **dict.fromkeys(("data", "target", "images", "labels"), 'a data set is two arrays: X, y = dataset("iris")'),
    **dict.fromkeys(("train", "test"), 'ask for that part: X, y = dataset("mnist", split="train")'),
    "update": "set each key: `d[key] = value`",
}


def _members_of(value: object) -> Mapping[str, Getter]:
    for kind, members in _MEMBERS:
        if isinstance(value, kind):
            return members
    return {}


def member_names(value: object) -> list[str]:
    return [*getattr(value, "_fields", ()), *_members_of(value)]


def member(value: object, name: str) -> Any:
    if isinstance(value, tuple) and name in getattr(value, "_fields", ()):
        return getattr(value, name)
    getter = _members_of(value).get(name)
    if getter is not None:
        return getter(value)
    error = no_member(value, name, member_names(value))
    if name in _INSTEAD and (_members_of(value) or isinstance(value, int | float)):
        error.help = _INSTEAD[name]
    elif isinstance(value, list | tuple) and name in _ARRAY:
        error.help = f"an array has, so make one first: `np.array(items).{name}`"
    raise error


def no_member(value: object, name: str, names: Iterable[str]) -> TfshError:
    """The error for an attribute that is not among `names`, with the nearest one that is."""
    known = list(names)
    if meant := nearest(name, known):
        advice = f"did you mean `{meant}`?"
    elif known:
        advice = f"it has: {' '.join(known)}"
    elif callable(value) and not name.startswith("_"):
        advice = f"call it first, with its arguments in parentheses, and take `.{name}` of the result"
    elif value is None:
        advice = WHERE_NONE_COMES_FROM
    else:
        advice = "it has no attributes; print `type(x)` to see whether it is what you expect"
    return TfshAttributeError("unknown-attribute", f"{describe(value)} has no attribute `{name}`", help=advice)
