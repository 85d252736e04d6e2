"""The attributes and methods of host values. The lists here are all there is: nothing else of Python's is in reach."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import TfshAttributeError, TfshError
from tfsh.graph.wording import nearest
from tfsh.lang.host.arrays import Array, as_sizes, cast
from tfsh.lang.host.kinds import WHERE_NONE_COMES_FROM, describe
from tfsh.lang.host.numpy import elements, joining, making, matrices, ordering, reductions
from tfsh.lang.host.sequences import check_length, collect, in_order
from tfsh.lang.host.string_methods import methods_of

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


def sort(items: list[Any], *, key: Any = None, reverse: bool = False) -> None:
    items[:] = in_order(sorted, collect(items, "sort"), key, "", reverse=bool(reverse))


def update(table: dict[Any, Any], more: Any = (), /, **named: Any) -> None:
    for key, value in [*(more.items() if isinstance(more, dict) else collect(more, "update")), *named.items()]:
        limits.check_nesting(key)
        table[key] = value


def _searching(method: Callable[..., Any]) -> Callable[..., Any]:
    """Python compares and hashes nested values in C, where Ctrl-C does not reach."""

    def search(owner: Any, wanted: Any, /, *more: Any) -> Any:
        limits.check_nesting(wanted)
        return method(owner, wanted, *more)

    search.__qualname__ = method.__name__
    return search


_ARRAY = _attributes("shape", "dtype", "ndim", "size", "T") | _methods(
    astype=astype,
    reshape=reshape,
    flatten=lambda array, order="C": array.flatten(order),
    ravel=lambda array, order="C": array.ravel(order),
    transpose=lambda array, *axes: array.transpose(*axes),
    copy=lambda array: array.copy(),
    tolist=tolist,
    dot=matrices.dot,
    sum=reductions.sum_,
    mean=reductions.mean,
    std=reductions.std,
    min=reductions.min_,
    max=reductions.max_,
    argmax=reductions.argmax,
    argmin=reductions.argmin,
    all=reductions.all_,
    any=reductions.any_,
    var=reductions.var,
    prod=reductions.prod,
    cumsum=reductions.cumsum,
    round=elements.round_,
    clip=lambda array, min=None, max=None: elements.clip(array, min, max),
    argsort=ordering.argsort,
    sort=lambda array, axis=-1: array.sort(axis),
    nonzero=ordering.nonzero,
    squeeze=making.squeeze,
    repeat=joining.repeat,
    take=joining.take,
    item=lambda array: array.item(),
)

_LIST = _methods(
    append=list.append,
    extend=extend,
    insert=list.insert,
    pop=list.pop,
    remove=_searching(list.remove),
    index=_searching(list.index),
    count=_searching(list.count),
    sort=sort,
    reverse=list.reverse,
    copy=list.copy,
)
_DICT = _methods(
    keys=dict.keys,
    values=dict.values,
    items=dict.items,
    get=_searching(dict.get),
    pop=_searching(dict.pop),
    setdefault=_searching(dict.setdefault),
    update=update,
    copy=dict.copy,
)

# Strings come first, since NumPy's own strings are also NumPy scalars.
_MEMBERS: tuple[tuple[Any, Mapping[str, Getter]], ...] = (
    (list, _LIST),
    (str, _methods(**methods_of(str))),
    (bytes, _methods(**methods_of(bytes))),
    ((np.ndarray, np.generic), _ARRAY),
    (dict, _DICT),
    (tuple, _methods(index=_searching(tuple.index), count=_searching(tuple.count))),
    (np.dtype, _attributes("name")),
)

_ALREADY_A_VALUE = "this is already a value, so use it as it is; only a tensor needs to be run"
# What Python and TensorFlow programmers reach for, and how it is said here.
_INSTEAD = {
    "eval": _ALREADY_A_VALUE,
    "numpy": _ALREADY_A_VALUE,
    "length": "use `len(x)`",
    "get_shape": "an array has `.shape`",
    "as_list": "use `list(x)`",
    "next_batch": "cut minibatches with a loop: for xb, yb in batches(X, y, size=100) { ... }",
    **dict.fromkeys(("data", "target", "images", "labels"), 'a data set is two arrays: X, y = dataset("iris")'),
    **dict.fromkeys(("train", "test"), 'ask for that part: X, y = dataset("mnist", split="train")'),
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
    # What Python or NumPy really has is no slip of the finger.
    if not hasattr(type(value), name) and (meant := nearest(name, known)):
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
