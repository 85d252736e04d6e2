"""The library's functions and methods as values of the language, which hide Python's own objects from programs."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable
from typing import Any

from tfsh import limits
from tfsh.catalog import Function
from tfsh.errors import TfshError
from tfsh.graph.arguments import check_call, signature_of
from tfsh.lang.host.errors import from_python
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.messages import for_programs
from tfsh.lang.host.sequences import check_length

_MOST_DESCRIBED = 6


class LibraryFunction:
    __slots__ = ("_is_host", "call", "entry", "name")

    def __init__(self, name: str, call: Callable[..., Any], entry: Function | None = None) -> None:
        module = getattr(call, "__module__", None) or ""
        self._is_host = module.startswith("tfsh.lang.host") or not module.startswith("tfsh.")
        self.name = name
        self.call = call
        self.entry = entry

    def __call__(self, /, *values: Any, **options: Any) -> Any:
        if not self._is_host:  # A host function checks what it goes through, so that `len` and `append` stay quick.
            for value in (*values, *options.values()) if options else values:
                if type(value) in limits.NESTED:
                    limits.check_nesting(value)
                elif type(value) is range:
                    check_length(value)
        try:
            return for_programs(self.call(*values, **options))
        except TfshError:
            raise
        except Exception as exception:
            self._explain(exception, values, options)
            raise

    @property
    def signature(self) -> inspect.Signature | None:
        return signature_of(self.call)

    def _explain(self, exception: Exception, values: tuple[Any, ...], options: dict[str, Any]) -> None:
        """Raise the error that a Python exception stands for, unless it is a fault in tfsh."""
        if isinstance(exception, TypeError) and (signature := self.signature):
            check_call(self.name, signature, values, options)
        if self._is_host:
            error = from_python(exception)
            raise (error.note(self._given(values, options)) if error.name == "host-error" else error) from exception

    def _given(self, values: tuple[Any, ...], options: dict[str, Any]) -> str:
        """Which parameter got what, since a misplaced argument is the usual cause."""
        parameters = self.signature.parameters.values() if self.signature else ()
        keys = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        given = [*itertools.zip_longest(keys[: len(values)], values), *options.items()]
        words = [describe(value) + (f" as `{key}`" if key else "") for key, value in given[:_MOST_DESCRIBED]]
        return f"`{self.name}` was given {', '.join(words) or 'nothing'}"

    def __repr__(self) -> str:
        return f"<function {self.name}>"
