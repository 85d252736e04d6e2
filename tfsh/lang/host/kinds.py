"""What kind of value something is: the words that messages use for it, and what `type(x)` gives."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from tfsh.catalog import usual_path
from tfsh.errors import TfshError, TfshTypeError
from tfsh.graph.dtypes import bool_
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.wording import kind_of_object
from tfsh.ops.core.conversion import spelling

SYMBOLIC = (Tensor, Variable)
WHERE_NONE_COMES_FROM = "none is what a function without `return` gives, and what running an operation gives"

_WORDS: tuple[tuple[Any, str], ...] = (
    (type(None), "none"),
    ((bool, np.bool_), "a truth value"),
    ((int, np.integer), "an integer"),
    ((float, np.floating), "a float"),
    (str, "a string"),
    (bytes, "a byte string"),
    (list, "a list"),
    (tuple, "a tuple"),
    (dict, "a dict"),
    (range, "a range"),
    (np.ndarray, "an array"),
    (np.dtype, "a dtype"),
    (Variable, "a variable"),
    (Tensor, "a tensor"),
    (Operation, "an operation"),
)


def describe(value: object) -> str:
    """The kind of a value, with its article: "a list", "an array"."""
    for kind, words in _WORDS:
        if isinstance(value, kind):
            return words
    return kind_of_object(value)


def needs_a_value(tensor: Tensor | Variable, user: str, instead: str = "") -> TfshError:
    """The error for a tensor that was handed to host code, which works on values that exist now."""
    name = repr(tensor.name) if not tensor.alias and tensor.name.startswith(spelling(tensor)) else spelling(tensor)
    advice = f"run it first and use the result: `value = run {name}`"
    instead = instead.replace("(t", f"({spelling(tensor)}", 1) if re.search(r"\(t\b", instead) else instead
    return TfshTypeError(
        "needs-a-value",
        f"{user} needs a value now, but {tensor.label} is {describe(tensor)}, which has one only during a run",
        help=f"{advice}; or stay in the graph with `{instead}`" if instead else advice,
    ).about(tensor, "has no value yet")


def builtin_name(value: object) -> str:
    """The name of a built-in that is held as a value, such as `int`; empty for any other value."""
    path = usual_path(value)
    return path.removeprefix("builtins.") if path.startswith("builtins.") else ""


class Type:
    """The result of `type(x)`. It stands in for the Python class, which programs never see."""

    __slots__ = ("_class",)

    def __init__(self, of: type) -> None:
        self._class = of

    def __repr__(self) -> str:
        ours = self._class.__module__.startswith("tfsh.")
        return self._class.__name__ if ours else repr(self._class)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Type):
            return self._class is other._class
        if other is bool_:
            return self._class is bool
        return self._class.__module__ == "builtins" and self._class.__name__ == builtin_name(other)

    def __hash__(self) -> int:
        return hash(self._class)
