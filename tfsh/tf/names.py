"""Everything that stands under `tf.`, by its path. It is gathered from the marks, when it is first needed."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from tfsh.catalog import Constant, Function, PythonName, gather
from tfsh.graph import dtypes

_MARKED_IN = (
    "tfsh.ops",
    "tfsh.library",
    "tfsh.runtime.config",
    "tfsh.runtime.run_options",
    "tfsh.runtime.session",
    "tfsh.tf",
)

# What nearly every program uses. A front end may look here first, and load the rest only if that fails.
_COMMON = (
    *(f"tfsh.ops.{family}" for family in ("core", "math", "arrays", "random", "state")),
    *(f"tfsh.tf.{module}" for module in ("compatibility", "methods", "sessions")),
    "tfsh.library.variables",
    "tfsh.runtime.session",
)


@functools.cache
def entries(whole: bool = True) -> tuple[Function | Constant, ...]:
    """Every function, class and constant, once each; or only the common ones."""
    places = _MARKED_IN if whole else _COMMON
    return (*gather(Function, *places), *gather(Constant, *places))


@functools.cache
def tree(whole: bool = True) -> Mapping[str, Function | Constant]:
    """By each path, without ``tf.``: ``nn.relu``, ``float32``."""
    found: dict[str, Function | Constant] = {each.name: Constant(each.name, each) for each in dtypes.ALL}
    return found | {path: each for each in entries(whole) for path in each.paths}


def only_in_python(whole: bool = True) -> dict[str, object]:
    marked = gather(PythonName, *(_MARKED_IN if whole else _COMMON))
    return {path: each.value for each in marked for path in each.paths}
