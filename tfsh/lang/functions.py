"""The library's functions and methods as values. They are handed their graph, and explain a wrong call."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable, Iterable
from types import FunctionType, MethodType
from typing import Any

from tfsh import limits
from tfsh.catalog import Function
from tfsh.errors import TfshError, TfshTypeError
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.lang.arguments import check_call, signature_of, usage_of
from tfsh.lang.host.errors import from_python
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.sequences import check_length
from tfsh.ops.core.conversion import first_tensor
from tfsh.runtime.context import Context

_MOST_DESCRIBED = 6
_OF_WRONG_ARGUMENTS = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError)


class LibraryFunction:
    __slots__ = ("_context", "_is_host", "_wants", "call", "entry", "name")

    def __init__(self, context: Context, name: str, call: Callable[..., Any], entry: Function | None = None) -> None:
        self._context = context
        self._wants = _first_parameter(call)
        module = getattr(call, "__module__", None) or ""
        self._is_host = module.startswith("tfsh.lang.host") or not module.startswith("tfsh.")
        self.name = name
        self.call = call
        self.entry = entry

    def __call__(self, /, *values: Any, **options: Any) -> Any:
        context = self._context
        if not self._is_host:  # A host function checks what it goes through, so that `len` and `append` stay quick.
            for value in (*values, *options.values()) if options else values:
                if type(value) in limits.NESTED:
                    limits.check_nesting(value)
                elif type(value) is range:
                    check_length(value)
        try:
            if self._wants == "g":
                graph = _graph_of(values) or _graph_of(options.values()) or context.graph
                graph.site = context.site
                if graph is context.graph:
                    return self.call(graph, *values, **options)
                with context.using_graph(graph):  # The program's functions that a `cond` calls build there too.
                    return self.call(graph, *values, **options)
            context.graph.site = context.site
            if self._wants == "context":
                return self.call(context, *values, **options)
            return self.call(*values, **options)
        except TfshError:
            raise
        except Exception as exception:
            self._explain(exception, values, options)
            raise

    @property
    def signature(self) -> inspect.Signature | None:
        return visible_signature(self.call)

    def _explain(self, exception: Exception, values: tuple[Any, ...], options: dict[str, Any]) -> None:
        """Raise the error that a Python exception stands for, unless it is a fault in tfsh."""
        if isinstance(exception, TypeError) and (signature := self.signature):
            check_call(self.name, signature, values, options)
        if self._is_host:
            error = from_python(exception)
            raise (error.note(self._given(values, options)) if error.name == "host-error" else error) from exception
        if self._wants != "context" and isinstance(exception, _OF_WRONG_ARGUMENTS):
            raise TfshTypeError(
                "bad-argument",
                f"an argument of `{self.name}` is of a kind that it cannot work with",
                help=usage_of(self.name, self.signature or inspect.Signature()),
            ).note(self._given(values, options)) from exception

    def _given(self, values: tuple[Any, ...], options: dict[str, Any]) -> str:
        """Which parameter got what, since a misplaced argument is the usual cause."""
        parameters = self.signature.parameters.values() if self.signature else ()
        keys = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        given = [*itertools.zip_longest(keys[: len(values)], values), *options.items()]
        words = [describe(value) + (f" as `{key}`" if key else "") for key, value in given[:_MOST_DESCRIBED]]
        return f"`{self.name}` was given {', '.join(words) or 'nothing'}"

    def __repr__(self) -> str:
        return f"<function {self.name}>"


def visible_signature(call: Callable[..., Any]) -> inspect.Signature | None:
    """The parameters that a program sees."""
    return signature_of(call, hidden=int(_first_parameter(call) in ("g", "context")))


def _first_parameter(call: Callable[..., Any]) -> str:
    """Read from the code object, since `inspect.signature` takes longer than most calls do."""
    while isinstance(call, FunctionType) and hasattr(call, "__wrapped__"):
        call = call.__wrapped__
    if not isinstance(call, FunctionType | MethodType):
        call = call.__call__  # type: ignore[operator]
    code = getattr(call, "__code__", None)
    names = code.co_varnames[isinstance(call, MethodType) : code.co_argcount] if code else ()
    return names[0] if names else ""


def _graph_of(values: Iterable[Any]) -> Graph | None:
    for value in values:
        if isinstance(value, list | tuple):
            value = value[0] if value and isinstance(value[0], Operation) else first_tensor(value)
        if isinstance(value, Tensor | Variable | Operation):
            return value.graph
    return None
