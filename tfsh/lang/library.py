"""The names that the language offers: graph functions, Python's built-ins, and ``np.``."""

from __future__ import annotations

import functools
from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from tfsh.catalog import Constant, Function, Index, gather
from tfsh.lang.functions import LibraryFunction
from tfsh.tf import names

MISSING: Any = object()
OPTIONAL_PREFIXES = ("nn.", "math.", "train.", "test.", "contrib.rnn.", "contrib.seq2seq.", "contrib.legacy_seq2seq.")

HOST_MODULES = ("tfsh.formats.datasets", "tfsh.lang.host")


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
    found = (*names.entries(), *gather(Function, *HOST_MODULES), *gather(Constant, *HOST_MODULES))
    return tuple({id(entry): entry for entry in found}.values())


@functools.cache
def _marked(is_whole: bool, /) -> Mapping[str, Function | Constant]:
    """By the paths in their marks. Unless it is whole, it has what the index lists, and loads only what is used."""
    host = {path: each for each in entries() for path in each.paths} if is_whole else Index("language")
    return ChainMap(host, names.tree(is_whole))  # type: ignore[arg-type]


@functools.cache
def _spellings(is_whole: bool, /) -> Mapping[str, str | Constant]:
    """For each way to write something in full, the path in its mark, or else the namespace."""
    found: dict[str, str | Constant] = {
        path if path.startswith(("np.", "builtins.")) else f"tf.{path}": path for path in _marked(is_whole)
    }
    for path in [path for path in _marked(is_whole) if path.startswith(OPTIONAL_PREFIXES)]:
        prefix = next(filter(path.startswith, OPTIONAL_PREFIXES))
        found.setdefault(f"tf.{path.removeprefix(prefix)}", path)
    for path in list(found):
        while (path := path.rpartition(".")[0]) and path not in found:
            found[path] = _namespace(path)
    # With a touching parenthesis, a short form is an ordinary call.
    found["builtins.const"], found["builtins.var"] = "constant", "Variable"
    found["tf.compat"], found["tf.compat.v1"] = _namespace("tf.compat"), _namespace("tf")
    return found


@functools.cache
def _namespace(path: str) -> Constant:
    return Constant(path, Namespace(path))


@functools.cache
def table() -> Mapping[str, Function | Constant]:
    """Everything by its whole path: ``tf.nn.relu``, ``tf.relu``, ``np.zeros``, ``builtins.len``."""
    return {path: _marked(True)[meant] if isinstance(meant, str) else meant for path, meant in _spellings(True).items()}


def find(name: str) -> Function | Constant | None:
    """What a name or dotted name means in a program that has not bound it. If nothing, the whole library loads."""
    return _find(name, False) or _find(name, True)


def _find(name: str, is_whole: bool) -> Function | Constant | None:
    spellings = _spellings(is_whole)
    if name.partition(".")[0] in ("tf", "np"):
        meant = spellings.get(name)
    else:
        meant = spellings.get(f"builtins.{name}") or spellings.get(f"tf.{name}")
    return _marked(is_whole).get(meant) if isinstance(meant, str) else meant


def names_under(path: str) -> list[str]:
    """The names in a namespace; with no path, those that need no prefix."""
    if not path:
        return sorted({"tf", "np", *names_under("tf"), *names_under("builtins")})
    return sorted(whole.rpartition(".")[2] for whole in table() if whole.rpartition(".")[0] == path)


def has_names_under(path: str) -> bool:
    return any(each.startswith(f"{path}.") for each in _spellings(False)) or bool(names_under(path))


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
