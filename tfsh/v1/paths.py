"""Which of TensorFlow's paths Python has: those of the tree of names, and a few that only Python needs."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from tfsh import errors
from tfsh.catalog import Function
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Dimension, Shape
from tfsh.tf import names

_ONLY_IN_THE_LANGUAGE = ("sgd", "adam")
_CLASSES = {"Tensor": Tensor, "Operation": Operation, "TensorShape": Shape, "Dimension": Dimension, "DType": DType}

# A module that has more names in a file of `extras/`, which is loaded only if one is used.
EXTRAS: Mapping[str, str] = {}

# A second path to the very same module.
SAME: Mapping[str, str] = {"compat.v1": ""}

# A module of TensorFlow's own source, which tutorials import from, and the public modules that have its names.
_INNER: Mapping[str, tuple[str, ...]] = {
    "python.framework.ops": ("",),
}


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def places_of(path: str) -> tuple[str, ...]:
    """The paths under which a module's names are found."""
    return (path, *_INNER.get(path, ()))


@functools.cache
def values() -> Mapping[str, object]:
    """Every function, class and constant by its path, but for those in `extras/`."""
    shared = {path: each.call if isinstance(each, Function) else each.value for path, each in names.tree().items()}
    found = {path: value for path, value in shared.items() if path not in _ONLY_IN_THE_LANGUAGE}
    kinds = (each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, errors.OpError))
    found |= {f"errors.{each.__name__}": each for each in kinds} | {"OpError": errors.OpError}
    return found | _CLASSES | names.only_in_python()


@functools.cache
def children() -> Mapping[str, set[str]]:
    """The names in each module."""
    found: dict[str, set[str]] = {path: set() for path in (*EXTRAS, *SAME, *_INNER)}
    for path in [*values(), *found]:
        while path:
            path, _, name = path.rpartition(".")
            found.setdefault(path, set()).add(name)
    return found
