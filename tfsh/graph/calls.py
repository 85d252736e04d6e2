"""The door to every function of the library: it picks the graph to build in, and explains a wrong call.

It also notes which call is the outermost, so that views and warnings can treat that call's nodes as one thing.

Both front ends, and the library itself, come in this way, so no function takes a graph as an argument.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from tfsh.catalog import Function
from tfsh.errors import TfshError
from tfsh.graph.aliases import NODES
from tfsh.graph.arguments import explain_failed_call
from tfsh.graph.current import CALL, Call, current, tell_result
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor

F = TypeVar("F", bound=Callable[..., Any])

_LISTS = (list, tuple)
_PLAIN = frozenset((str, int, float, bool, type(None), DType))
_OWN = ("tfsh.library", "tfsh.ops")
# A long list is data. A node that hides further in is found when it is used, and refused if it is of another graph.
_ITEMS_SEARCHED, _DEPTH_SEARCHED = 8, 3


def function(*paths: str, example: str) -> Callable[[F], F]:
    """Offer a function or a class to the language and to Python, under these paths of `tf`.

    The example is a whole tfsh program, which the tests run.
    """

    def mark(call: Any) -> Any:
        name = paths[0]
        if isinstance(call, type):
            call.__init__ = builds(call.__init__, name)  # type: ignore[misc]
        else:
            call = builds(call, name)
        call.entry = Function(paths, call, example)
        return call

    return mark


def named(call: F, name: str, help: str) -> F:
    """Give one of a family of like functions, which one maker builds, its own name and help."""
    call.__name__ = call.__qualname__ = name
    call.__doc__ = help
    return call


def builds(call: F, name: str = "") -> F:
    """Make a function or method build in the graph of the nodes that it is given, and else in the default graph."""

    name, is_constructor = name or call.__name__, call.__name__ == "__init__"

    @functools.wraps(call)
    def door(*values: Any, **options: Any) -> Any:
        is_inner = CALL.get() is not None
        is_outermost = not is_inner and not _has_callback((*values, *options.values()) if options else values)
        token = CALL.set(Call(name)) if is_outermost else None
        try:
            if values and type(values[0]) is Tensor:
                graph: Graph | None = values[0].op.graph
            else:
                graph = _graph_of(values) or (_graph_of(options.values()) if options else None)
            if graph is None or graph is (default := current().graph) or graph in default.enclosing:
                result = call(*values, **options)
            else:
                with graph.as_default():
                    result = call(*values, **options)
        except TfshError:
            raise
        except Exception as fault:
            explain_failed_call(name, call, values, options, fault)
            raise
        finally:
            if token is not None:
                CALL.reset(token)
        if not is_inner:
            tell_result(values[0] if is_constructor else result, bool(options.get("name")))
        return result

    return cast(F, door)


def _has_callback(values: Iterable[Any]) -> bool:
    """A function of the program's own, as `cond` takes. The calls in it are the program's too, so each stands alone."""
    for value in filter(callable, values):
        if not hasattr(value, "entry") and not str(getattr(value, "__module__", "")).startswith(_OWN):
            return True
    return False


def _graph_of(values: Iterable[Any], depth: int = _DEPTH_SEARCHED) -> Graph | None:
    for value in values:
        if type(value) is Tensor:
            return value.op.graph
        if type(value) in _PLAIN:
            continue
        if isinstance(value, NODES):
            if graph := getattr(value, "graph", None):  # A variable that is still being made has none.
                return graph
        elif depth and isinstance(value, _LISTS) and (graph := _graph_of(value[:_ITEMS_SEARCHED], depth - 1)):
            return graph
    return None
