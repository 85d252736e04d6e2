"""Everything that stands under `tf.`, by its path."""

from __future__ import annotations

import functools
from collections import ChainMap
from collections.abc import Mapping

from tfsh.catalog import Constant, Function, Index, PythonName, gather
from tfsh.graph import dtypes
from tfsh.tf import methods  # noqa: F401 (it gives tensors their operators)

MARKED_IN = (
    "tfsh.ops",
    "tfsh.library",
    "tfsh.runtime.config",
    "tfsh.runtime.run_options",
    "tfsh.runtime.session",
    "tfsh.tf",
)
_DTYPES = {each.name: Constant(each.name, each) for each in dtypes.ALL}


@functools.cache
def entries() -> tuple[Function | Constant, ...]:
    """Every function, class and constant, once each."""
    return (*gather(Function, *MARKED_IN), *gather(Constant, *MARKED_IN))


@functools.cache
def tree(is_whole: bool, /) -> Mapping[str, Function | Constant]:
    """By each path, without ``tf.``: ``nn.relu``, ``float32``. Unless it is whole, it has what the index lists."""
    marked = {path: each for each in entries() for path in each.paths} if is_whole else Index("both")
    return ChainMap(marked, _DTYPES)  # type: ignore[arg-type]


@functools.cache
def only_in_python(is_whole: bool, /) -> Mapping[str, PythonName]:
    if not is_whole:
        return Index("python")
    return {path: each for each in gather(PythonName, *MARKED_IN) for path in each.paths}
