"""The table of all op types, gathered from the modules of this package."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from types import MappingProxyType

from tfsh.catalog import gather
from tfsh.graph.opdef import OpDef


@functools.cache
def op_table() -> Mapping[str, OpDef]:
    return MappingProxyType({op_def.name: op_def for op_def in gather(OpDef, "tfsh.ops")})
