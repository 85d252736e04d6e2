"""The names that the language offers: graph functions, Python's built-ins, and ``np.``."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from tfsh.catalog import Constant, Function, gather
from tfsh.lang.functions import LibraryFunction
from tfsh.tf import names

MISSING: Any = object()
OPTIONAL_PREFIXES = ("nn.", "math.", "train.", "test.", "contrib.rnn.", "contrib.seq2seq.", "contrib.legacy_seq2seq.")

_HOST_MODULES = ("tfsh.formats.datasets", "tfsh.lang.host")


class Namespace:
    """``tf``, ``tf.nn`` or ``np.random``."""

    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        self.path = path

    def __repr__(self) -> str:
        return f"<namespace {self.path}>"


@functools.cache
def entries() -> tuple[Function | Constant, ...]:
    """Every function and constant, once each."""
    found = (*names.entries(), *gather(Function, *_HOST_MODULES), *gather(Constant, *_HOST_MODULES))
    return tuple({id(entry): entry for entry in found}.values())


@functools.cache
def table() -> Mapping[str, Function | Constant]:
    """Everything by its whole path: ``tf.nn.relu``, ``tf.relu``, ``np.zeros``, ``builtins.len``."""
    found: dict[str, Function | Constant] = {f"tf.{path}": entry for path, entry in names.tree().items()}
    for entry in entries():
        for path in entry.paths:
            found[path if path.startswith(("np.", "builtins.")) else f"tf.{path}"] = entry
    for path, entry in list(found.items()):
        for prefix in OPTIONAL_PREFIXES:
            if path.startswith(f"tf.{prefix}"):
                found.setdefault(path.replace(prefix, "", 1), entry)
    for path in list(found):
        while (path := path.rpartition(".")[0]) and path not in found:
            found[path] = Constant(path, Namespace(path))
    # With a touching parenthesis, a short form is an ordinary call.
    found["builtins.const"], found["builtins.var"] = found["tf.constant"], found["tf.Variable"]
    found["tf.compat"] = Constant("compat", Namespace("tf.compat"))
    found["tf.compat.v1"] = found["tf"]
    return found


def find(name: str) -> Function | Constant | None:
    """What a name or dotted name means in a program that has not bound it."""
    if name.partition(".")[0] in ("tf", "np"):
        return table().get(name)
    return table().get(f"builtins.{name}") or table().get(f"tf.{name}")


def names_under(path: str) -> list[str]:
    """The names in a namespace; with no path, those that need no prefix."""
    if not path:
        return sorted({"tf", "np", *names_under("tf"), *names_under("builtins")})
    return sorted(whole.rpartition(".")[2] for whole in table() if whole.rpartition(".")[0] == path)


class Library:
    """The table's values, as a program holds them."""

    def __init__(self) -> None:
        self._by_name: dict[str, Any] = {}
        self._by_entry: dict[int, LibraryFunction] = {}

    def get(self, name: str) -> Any:
        """The value of a name or dotted name, or MISSING."""
        if name not in self._by_name:
            self._by_name[name] = self._value(find(name))
        return self._by_name[name]

    def _value(self, entry: Function | Constant | None) -> Any:
        if not isinstance(entry, Function):
            return MISSING if entry is None else entry.value
        if id(entry) not in self._by_entry:
            name = entry.paths[0].removeprefix("builtins.")
            self._by_entry[id(entry)] = LibraryFunction(name, entry.call, entry)
        return self._by_entry[id(entry)]
