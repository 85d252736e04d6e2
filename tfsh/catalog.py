"""How Python code offers a function, a constant or a command to the language.

A decorator only marks its function. The tables are gathered afterwards by looking through a
package's modules, so a new function or command touches one file and nothing registers itself.
That loads every module, so a front end first asks an `Index`, which loads only the one that has the name.
"""

from __future__ import annotations

import functools
import importlib
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Takes = Literal["values", "run", "word", "topic"]
INDEX_FILE = os.path.join(os.path.dirname(__file__), "index.txt")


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

    @property
    def paths(self) -> tuple[str, ...]:
        return self.words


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
    held = (each for package in packages for module in modules_of(package) for each in held_by(module))
    return list({id(each): each for each in held if isinstance(each, kind)}.values())


@functools.cache
def held_by(module: str) -> tuple[object, ...]:
    """The values of a module's names, with its mark in place of each marked function."""
    values = vars(importlib.import_module(module)).values()
    return tuple(getattr(value, "entry", value) if callable(value) else value for value in values)


class Index(Mapping[str, Any]):
    """Marks by their paths, from a list of their modules that `scripts/make_reference.py` writes.

    It is only a short cut. What it lacks, such as a function that was added since, must then be looked for by `gather`.
    """

    def __init__(self, part: Literal["both", "python", "language", "commands"]) -> None:
        self.part = part

    @functools.cached_property
    def _modules(self) -> dict[str, str]:
        with open(INDEX_FILE, encoding="utf-8") as file:
            lines = [line.split() for line in file if line.startswith(self.part)]
        return {path: module for _, module, *paths in lines for path in paths}

    def __getitem__(self, path: str) -> Any:
        try:
            held = held_by(self._modules[path])
        except ModuleNotFoundError:
            held = ()
        for each in held:
            if isinstance(each, Function | Constant | PythonName | Command) and path in each.paths:
                return each
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._modules)

    def __len__(self) -> int:
        return len(self._modules)


def modules_of(package: str) -> Iterator[str]:
    """The package itself, its modules, and those in its subfolders."""
    yield package
    for folder in getattr(importlib.import_module(package), "__path__", ()):
        for file in sorted(os.listdir(folder)):
            if file.endswith(".py") and not file.startswith("_"):
                yield f"{package}.{file[:-3]}"
            elif os.path.isfile(os.path.join(folder, file, "__init__.py")):
                yield from modules_of(f"{package}.{file}")
