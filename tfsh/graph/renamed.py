"""Which node a program means by a name that no node has: one inside a scope, or the result of a scope of that name."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.graph.operation import Operation


def node_meant(graph: Graph, name: str) -> Operation | None:
    forward = [op for op in graph.operations if not op.derivative]
    if moved := [op for op in forward if op.name.endswith(f"/{name}")]:
        return min(moved, key=lambda op: len(op.name))
    inside = [op for op in forward if f"/{name}/" in f"/{op.name}" and op.outputs]
    # An optimizer later puts variables of its own into a layer's scope.
    results = [op for op in inside if op.op_def.role == "compute" and not op.op_def.stateful]
    return next((op for op in reversed(results) if op.site == inside[0].site and "/Initializer/" not in op.name), None)


def advice_for(name: str, meant: Operation) -> str:
    full = meant.outputs[0].name if meant.outputs else meant.name
    if meant.name.endswith(f"/{name}"):
        return f'it is inside the scope "{meant.name.removesuffix(f"/{name}")}", so its full name is "{full}"'
    return f'"{name}" names a scope, whose result is "{full}"; `identity(y, name="out")` gives it a name of your own'
