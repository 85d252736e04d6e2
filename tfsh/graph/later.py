"""The one table of what graph objects do with the help of later layers. `tfsh.tf.methods` fills it.

`x * 2` needs the ops and `x.eval()` a session, and both of those are themselves made of tensors.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.graph.nodes import Node, Operation, Tensor, Variable
    from tfsh.graph.opdef import OpDef
    from tfsh.graph.shapes import Shape


class Later:
    homes: Mapping[str, tuple[str, ...]]  # the names that each module has, so that it loads only when one is used

    # From the ops
    binary: Callable[[str, Any, Any], Tensor]
    unary: Callable[[str, Any], Tensor]
    identity: Callable[..., Tensor]
    subscript: Callable[[Any, Any], Tensor]
    assign: Callable[..., Tensor]
    assign_add: Callable[..., Tensor]
    assign_sub: Callable[..., Tensor]
    # From the library
    build_variable: Callable[..., None]
    initialized_value: Callable[[Variable], Tensor]
    densified: Callable[[Any, str | None], Tensor]
    # From the runtime
    run: Callable[[Node, Any, Any], Any]
    # From the formats
    node_def: Callable[[Operation], Any]
    proto_text: Callable[[Any], str]
    graph_def: Callable[[Graph, bool], Any]
    op_by_type: Callable[..., Operation]
    shape_proto: Callable[[Shape], Any]
    read_records: Callable[[BinaryIO, str], Iterator[bytes]]
    op_def_text: Callable[[OpDef], str]
    open_checkpoint: Callable[[Any, str], Any]
    write_checkpoint: Callable[[Any, str, dict[str, Any]], None]

    if not TYPE_CHECKING:  # For mypy, there are only the names above.

        def __getattr__(self, name):
            for module, names in vars(self).get("homes", {}).items():
                if name in names:
                    return vars(self).setdefault(name, getattr(importlib.import_module(module), name))
            raise AttributeError(name)


later = Later()
