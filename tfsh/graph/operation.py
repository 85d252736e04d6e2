"""An operation: one node of a graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from tfsh.errors import Span, TfshValueError
from tfsh.graph.current import CALL
from tfsh.graph.later import later
from tfsh.graph.literal import Literal
from tfsh.graph.shapes import Shape

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.graph.opdef import OpDef
    from tfsh.graph.tensor import Tensor


class Flow(Protocol):
    """A branch of a `cond` or the frame of a `while_loop`, while it is being built and afterwards."""

    @property
    def loop(self) -> Flow | None:
        """The innermost loop around its nodes."""

    def adopt(self, op: Operation) -> None:
        """Take in a node made inside: route its inputs from outside through Switch or Enter."""

    def check_use(self, tensor: Tensor, user: Flow | None) -> None:
        """Raise if a tensor made inside may not be an input of a node made in `user`."""


class Operation:
    """A node of a graph. `Graph.create_op` makes them."""

    __slots__ = (
        "__dict__", "__weakref__", "alias", "attrs", "call", "control_inputs", "derivative", "device", "fetchable",
        "flow", "graph", "id", "inputs", "kind", "name", "op_def", "outputs", "removed", "site", "superseded",
    )  # fmt: skip

    def __init__(
        self, graph: Graph, op_def: OpDef, name: str, inputs: Sequence[Tensor], attrs: dict[str, Any], site: Span | None
    ) -> None:
        scopes = graph.scopes
        self.graph = graph
        self.op_def = op_def
        # Its type, to compare with: ``op.kind is RESHAPE``. An imported node that cannot run still has its own.
        self.kind = op_def.stands_for or op_def
        self.name = name
        self.inputs = tuple(inputs)
        self.attrs = attrs
        self.outputs: tuple[Tensor, ...] = ()
        self.control_inputs: tuple[Operation, ...] = ()
        self.id = len(graph.operations)  # its place in the order of making
        self.device = scopes.device
        self.flow = scopes.flow
        self.derivative = scopes.derivative  # what it is for, if `gradients` built it
        self.site = site  # the expression that made it
        self.call = CALL.get()  # the outermost call of the library that built it
        self.alias = ""  # the shell name that it was given
        self.superseded = False  # that name has been bound to something else since
        self.fetchable = True
        self.removed = False  # taken back by `undo` or with a failed statement

    @property
    def type(self) -> str:
        return self.op_def.name

    @property
    def is_gradient(self) -> bool:
        return self.derivative is not None

    @property
    def label(self) -> str:
        """What a message calls it."""
        self.graph.name_nodes()
        if self.alias or len(self.outputs) != 1:
            return f"`{self.alias or self.name}`"
        return self.outputs[0].label

    @property
    def predecessors(self) -> list[Operation]:
        """The nodes that must run first: those of its inputs, then its control inputs."""
        return [*(tensor.op for tensor in self.inputs), *self.control_inputs]

    @property
    def node_def(self) -> Any:
        """The node as a protocol message, as a GraphDef holds it."""
        return later.node_def(self)

    def get_attr(self, name: str) -> Any:
        """An attr's value, as the node's message holds it."""
        if name not in self.attrs:
            advice = f"its attrs are: {', '.join(sorted(self.attrs))}" if self.attrs else "it has no attrs"
            raise TfshValueError("unknown-attribute", f"{self.label} has no attr {name!r}", help=advice)
        value = self.attrs[name]
        if isinstance(value, Literal | Shape):
            return getattr(self.node_def.attr[name], "shape" if isinstance(value, Shape) else "tensor")
        return list(map(_as_stored, value)) if isinstance(value, tuple | list) else _as_stored(value)

    def values(self) -> tuple[Tensor, ...]:
        return self.outputs

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Run it, in the default session unless another is given."""
        later.run(self, feed_dict, session)

    def replace_input(self, index: int, tensor: Tensor) -> None:
        """Rewire an edge. Only control flow and import need this, and only on a node not yet run."""
        self.graph.journal.note(self._rewire, index, self.inputs[index])
        self._rewire(index, tensor)

    _update_input = replace_input  # TensorFlow's name, by which an exported program closes a loop

    def _rewire(self, index: int, tensor: Tensor) -> None:
        self.inputs[index].forget_user(self)
        self.inputs = (*self.inputs[:index], tensor, *self.inputs[index + 1 :])
        tensor.users.append(self)

    def __str__(self) -> str:
        return later.proto_text(self.node_def)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


def _as_stored(value: object) -> object:
    """A NodeDef holds its strings as bytes."""
    return value.encode() if isinstance(value, str) else value
