"""What the ops of datasets have in common. Running one reads no element: it only gives a `Recipe`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef
from tfsh.ops.core.boxes import boxed
from tfsh.ops.input.handles import Element, Stream, input_op, one

# Begins a pass. Its argument says whether an OptimizeDataset node lies further on.
Start = Callable[[bool], Stream]


class Recipe:
    """A dataset during a run: a way to go through its elements, as often as is wanted."""

    def __init__(self, start: Start, fused: Callable[[], Start] | None = None) -> None:
        self.start = start
        self.fused = fused  # how `repeat` starts the passes of a `shuffle` that comes directly before it

    def __repr__(self) -> str:
        return "<dataset>"


class RunningNode:
    """A dataset's node while it runs."""

    def __init__(self, op: Operation, state: dict[str, Any]) -> None:
        self.op = op
        self.state = state

    def function(self, key: str, captured: Element) -> Callable[[Element], Element]:
        call = self.op.attrs[key].bind(self.state["session"])
        return lambda element: call(*element, *captured)


def first_of(dataset: str) -> str:
    """An example, which runs a dataset's nodes and shows its first element."""
    return f"it = {dataset}.make_initializable_iterator()\nrun it.initializer\nrun it.get_next()"


def dataset_op(
    name: str, inputs: str, attrs: dict[str, Attr], make: Callable[..., Recipe | Start], summary: str, example: str
) -> OpDef:
    """`make(node, *inputs)` gets each dataset among its inputs as a `Recipe`."""

    def kernel(xp: Namespace, *values: Array, op: Operation, state: dict[str, Any]) -> Array:
        given = (_unboxed(tensor, value) for tensor, value in zip(op.inputs, values, strict=True))
        made = make(RunningNode(op, state), *given)
        return boxed(made if isinstance(made, Recipe) else Recipe(made))

    return input_op(name, f"{inputs} -> handle: variant", attrs, kernel, summary, example)


def _unboxed(tensor: Any, value: Array) -> Any:
    if tensor.dtype.name == "variant":
        return one(value, "a dataset")
    # The dataset outlasts this run, and the program may change an array that it fed.
    return value if tensor.op.op_def.role == "constant" or not value.ndim else value.copy()
