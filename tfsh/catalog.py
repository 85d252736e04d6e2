"""How Python code offers a function, a constant or a command to the language.

A decorator only marks its function. The tables are gathered afterwards by looking through a
package's modules, so a new function or command touches one file and nothing registers itself.
"""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Takes = Literal["values", "run", "word", "topic"]


class Function(NamedTuple):
    """A function or class that programs may call. Its docstring is its help.

    `paths` are its dotted names without ``tf.``, the usual one first: ``nn.relu``, ``np.zeros``.
    Those under ``np.`` and ``builtins.`` are the language's alone, since Python has its own.
    """

    paths: tuple[str, ...]
    call: Callable[..., Any]
    example: str


class Constant(NamedTuple):
    """A fixed value of the language, such as ``GraphKeys.SUMMARIES``. Bind it to a name in its module."""

    path: str
    value: object

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path,)


class PythonName(NamedTuple):
    """A class, function or value under `tf.` that only Python has a use for. Bind it to a name, or use `in_python`."""

    paths: tuple[str, ...]
    value: object


class Command(NamedTuple):
    """A shell command. It is called with the workspace first, returns views, and prints nothing.

    `takes` says how the rest of the statement is read:

    - ``values``: expressions, then ``key=value`` options. A keyword-only parameter called
      ``spelled`` receives the source text of each expression.
    - ``run``: as after ``run``. The command receives one `RunRequest`.
    - ``word``: at most one bare word, dotted name or string, passed as text; then options.
    - ``topic``: as ``values``, but bare words such as ``missing-feed`` are passed as text unless they are bound.
    """

    words: tuple[str, ...]
    call: Callable[..., Any]
    example: str
    takes: Takes


def host_function(*paths: str, example: str) -> Callable[[F], F]:
    """Offer a function on host values to the language alone. `tfsh.graph.calls.function` offers one of `tf`.

    The example is a whole tfsh program, which the tests run.
    """

    def mark(call: F) -> F:
        call.entry = Function(paths, call, example)  # type: ignore[attr-defined]
        return call

    return mark


def in_python(*paths: str) -> Callable[[F], F]:
    """Offer a class or function to Python alone, such as a base class to test for or to inherit from."""

    def mark(call: F) -> F:
        call.entry = PythonName(paths, call)  # type: ignore[attr-defined]
        return call

    return mark


def command(*words: str, example: str, takes: Takes = "values") -> Callable[[F], F]:
    """Offer a command under these words. The example is a whole tfsh program, which the tests run."""

    def mark(call: F) -> F:
        call.entry = Command(words, call, example, takes)  # type: ignore[attr-defined]
        return call

    return mark


def usual_path(value: object) -> str:
    """The first path of a library function that is held as a value, such as ``np.float32``. Else it is empty."""
    entry = getattr(value, "entry", None)
    # An object of a marked class sees the class's entry, and is not that function.
    return entry.paths[0] if isinstance(entry, Function) and entry.call is getattr(value, "call", value) else ""


def gather(kind: type[T], *packages: str) -> list[T]:
    """Every object of this kind that these modules, or those in these packages, define or mark, each once."""
    found: dict[int, T] = {}
    for package in packages:
        for name in _modules_of(package):
            for value in vars(importlib.import_module(name)).values():
                entry = getattr(value, "entry", value) if callable(value) else value
                if isinstance(entry, kind):
                    found[id(entry)] = entry
    return list(found.values())


def _modules_of(package: str) -> Iterator[str]:
    """Those in its subfolders too."""
    yield package
    for folder in getattr(importlib.import_module(package), "__path__", ()):
        for file in sorted(os.listdir(folder)):
            if file.endswith(".py") and not file.startswith("_"):
                yield f"{package}.{file[:-3]}"
            elif os.path.isfile(os.path.join(folder, file, "__init__.py")):
                yield from _modules_of(f"{package}.{file}")
