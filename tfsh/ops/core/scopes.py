"""The `with` blocks that mark the nodes made inside them."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import CALL, current, default_graph
from tfsh.graph.events import Block
from tfsh.graph.nodes import Node
from tfsh.graph.scopes import Within
from tfsh.graph.wording import shown


@function("name_scope", example='with name_scope("layer") { y = const 1 + 2 }\ny.name')
def name_scope(name: str | None, default_name: str | None = None, values: Any = None) -> Within[str]:
    """For `with`: the names of the nodes made inside start with ``name/``, and a drawing groups them."""
    if name is None and default_name is None and values is not None:
        raise TfshValueError("missing-argument", "name_scope needs a name", help='write `name_scope("layer")`')
    return default_graph().name_scope(name, default_name)


@function("device", example='with device("/cpu:0") { a = const 1 }\na.device')
def device(device_name_or_function: str | None) -> Within[None]:
    """For `with`: the nodes made inside ask to run on this device, such as "/cpu:0" or "/gpu:0"."""
    if not isinstance(device_name_or_function, str | None):
        message = f"a device is named by a string, not {shown(device_name_or_function)}"
        raise TfshTypeError("bad-argument", message, help='write `device("/cpu:0")`; `devices` lists the names')
    block = default_graph().device(device_name_or_function)
    return _Watched(block, "device") if block.changes["device"] else block


class _Watched(Within[None]):
    """Tells of its start and its end, unless the library has opened it for itself."""

    def __init__(self, block: Within[None], kind: Block) -> None:
        super().__init__(block.scopes, None, **block.changes)
        self.kind: Block = kind
        self.head = current().site

    def __enter__(self) -> None:
        super().__enter__()
        if CALL.get() is None:
            current().events.block_begins(self.kind)

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        if CALL.get() is None:
            current().events.block_ends(self.head, has_failed=any(error))


@function(
    "control_dependencies",
    example="n = var 1\nwith control_dependencies([assign_add(n, 1)]) { after = n * 10 }\ninit\nrun after",
)
def control_dependencies(control_inputs: Any) -> Within[None]:
    """For `with`: each node made inside runs only after these. A node made earlier is not affected."""
    if not isinstance(control_inputs, list | tuple | None):
        message = "control_dependencies takes a list of the nodes to wait for"
        raise TfshTypeError("bad-argument", message, help="use square brackets: `control_dependencies([update])`")
    block = default_graph().control_dependencies(control_inputs)
    return _Watched(block, "control_dependencies") if control_inputs else block


@function(
    "colocate_with",
    example='with device("/cpu:0") { w = var 1.0 }\nwith colocate_with(w) { twice = w * 2 }\ntwice.device',
)
def colocate_with(op: Any, ignore_existing: bool = False) -> Within[None]:
    """For `with`: the nodes made inside run on the same device as this one."""
    if not isinstance(op, Node | None):
        message = f"colocate_with takes a node, not {shown(op)}"
        raise TfshTypeError("bad-argument", message, help='to name a device, write `device("/cpu:0")`')
    return default_graph().colocate_with(op, ignore_existing)
