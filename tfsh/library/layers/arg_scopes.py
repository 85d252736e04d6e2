"""`arg_scope`: defaults for the arguments of many calls at once, as in the layers of `contrib.layers`."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from tfsh.catalog import usual_path
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.wording import shown

F = TypeVar("F", bound=Callable[..., Any])
Defaults = dict[object, dict[str, Any]]  # for each function, its arguments by name

_IN_FORCE: ContextVar[Defaults | None] = ContextVar("arg_scope", default=None)


def takes_arg_scope(call: F) -> F:
    @functools.wraps(call, updated=())
    def with_defaults(*values: Any, **options: Any) -> Any:
        return call(*values, **(_IN_FORCE.get() or {}).get(call, {}) | options)

    with_defaults.without_defaults = call  # type: ignore[attr-defined]
    return cast(F, with_defaults)


@function(
    "contrib.framework.add_arg_scope",
    example="times = contrib.framework.add_arg_scope(lambda x, by=1: x * by)\n"
    "with contrib.framework.arg_scope([times], by=3) { print times(2) }",
)
def add_arg_scope(func: Any) -> Any:
    """A function of your own, in a form to which arg_scope can give defaults."""
    if not callable(func):
        raise TfshTypeError("bad-argument", f"{shown(func)} is not a function", help="pass only the function's name")
    return takes_arg_scope(func)


@function(
    "contrib.framework.arg_scope",
    example="layer = contrib.layers.fully_connected\n"
    "with contrib.framework.arg_scope([layer], activation_fn=tanh) { y = layer(ones([1, 3]), 2) }\ny.op.type",
)
def arg_scope(list_ops_or_scope: Any, **kwargs: Any) -> contextlib.AbstractContextManager[Defaults]:
    """For `with`: inside, the listed functions of contrib.layers get these arguments, unless a call gives its own."""
    if isinstance(list_ops_or_scope, dict) and not kwargs:
        return _in_force(list_ops_or_scope)
    if not isinstance(list_ops_or_scope, list | tuple):
        message = "arg_scope takes a list of functions with their defaults, or else only an earlier scope"
        raise TfshTypeError("bad-argument", message, help="write `arg_scope([fully_connected], activation_fn=tanh)`")
    defaults = dict(_IN_FORCE.get() or {})
    for each in list_ops_or_scope:
        key = getattr(getattr(each, "call", each), "without_defaults", None)
        if key is None:
            message = f"{usual_path(each) or shown(each)} takes no defaults from arg_scope"
            raise TfshValueError("bad-argument", message, help="list layers of contrib.layers, or use `add_arg_scope`")
        defaults[key] = defaults.get(key, {}) | kwargs
    return _in_force(defaults)


@contextlib.contextmanager
def _in_force(defaults: Defaults) -> Iterator[Defaults]:
    token = _IN_FORCE.set(defaults)
    try:
        yield defaults
    finally:
        _IN_FORCE.reset(token)
