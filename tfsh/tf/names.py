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


@functools.cache
def entries() -> tuple[Function | Constant, ...]:
    """Every function, class and constant, once each."""
    return (*gather(Function, *_MARKED_IN), *gather(Constant, *_MARKED_IN))


@functools.cache
def tree() -> Mapping[str, Function | Constant]:
    """By each path, without ``tf.``: ``nn.relu``, ``float32``."""
    found: dict[str, Function | Constant] = {each.name: Constant(each.name, each) for each in dtypes.ALL}
    return found | {path: each for each in entries() for path in each.paths}


def only_in_python() -> dict[str, object]:
    return {path: each.value for each in gather(PythonName, *_MARKED_IN) for path in each.paths}
