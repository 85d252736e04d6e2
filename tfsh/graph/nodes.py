"""Operations, the tensors that they give, and variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from tfsh.errors import Span, TfshValueError
from tfsh.graph.dtypes import DType
from tfsh.graph.shapes import Shape, as_shape

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.graph.opdef import OpDef

_LONGEST_QUOTED_SOURCE = 32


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
        "alias", "attrs", "control_inputs", "device", "fetchable", "flow", "graph", "id",
        "inputs", "is_gradient", "name", "op_def", "outputs", "removed", "site", "superseded",
    )  # fmt: skip

    def __init__(self, graph: Graph, op_def: OpDef, name: str, inputs: Sequence[Tensor], attrs: dict[str, Any]) -> None:
        self.graph = graph
        self.op_def = op_def
        self.name = name
        self.inputs = tuple(inputs)
        self.attrs = attrs
        self.outputs: tuple[Tensor, ...] = ()
        self.control_inputs: tuple[Operation, ...] = ()
        self.id = len(graph.operations)  # its place in the order of making
        self.device = graph.scopes.device
        self.flow = graph.scopes.flow
        self.is_gradient = graph.scopes.is_gradient  # whether `gradients` built it
        self.site: Span | None = graph.site  # the expression that made it
        self.alias = ""  # the shell name that it was given
        self.superseded = False  # that name has been bound to something else since
        self.fetchable = True
        self.removed = False  # taken back by `undo` or with a failed statement

    @property
    def type(self) -> str:
        return self.op_def.name

    @property
    def label(self) -> str:
        """What a message calls it."""
        if self.alias or len(self.outputs) != 1:
            return f"`{self.alias or self.name}`"
        return self.outputs[0].label

    @property
    def predecessors(self) -> list[Operation]:
        """The nodes that must run first: those of its inputs, then its control inputs."""
        return [*(tensor.op for tensor in self.inputs), *self.control_inputs]

    def replace_input(self, index: int, tensor: Tensor) -> None:
        """Rewire an edge. Only control flow and import need this, and only on a node not yet run."""
        self.graph.journal.note(self._rewire, index, self.inputs[index])
        self._rewire(index, tensor)

    def _rewire(self, index: int, tensor: Tensor) -> None:
        self.inputs[index].forget_user(self)
        self.inputs = (*self.inputs[:index], tensor, *self.inputs[index + 1 :])
        tensor.users.append(self)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


class Tensor:
    """One output of an operation: a dtype and a static shape, and no value until a run."""

    __slots__ = ("alias", "dtype", "folded", "op", "shape", "superseded", "users", "value_index")

    def __init__(self, op: Operation, value_index: int, dtype: DType, shape: Shape) -> None:
        self.op = op
        self.value_index = value_index
        self.dtype = dtype
        self.shape = shape
        self.users: list[Operation] = []  # once for each edge
        self.alias = ""
        self.superseded = False
        self.folded: Any = None  # what `tfsh.ops.core.folding` has worked out

    @property
    def name(self) -> str:
        return f"{self.op.name}:{self.value_index}"

    @property
    def graph(self) -> Graph:
        return self.op.graph

    @property
    def device(self) -> str:
        return self.op.device

    @property
    def type_text(self) -> str:
        """Its dtype and shape as a program writes them: ``f32[?, 3]``, or ``f32`` for an unknown rank."""
        return self.dtype.short + ("" if self.shape.dims is None else self.shape.text)

    @property
    def variable(self) -> Variable | None:
        """The variable whose storage or ``read`` node this is."""
        return self.op.graph.variable_of.get(self)

    @property
    def label(self) -> str:
        """What a message calls it: its shell name, else its value or the code that made it, else its node."""
        variable = self.variable
        return f"`{self.alias or (variable.alias or variable.op.name if variable else self._description())}`"

    @property
    def is_written_out(self) -> bool:
        """Whether it is a constant whose numbers the program gave, and not one that `shape` or its kin made."""
        measures = self.op.name.rpartition("/")[2].startswith(("Shape", "Size", "Rank"))
        return self.op.op_def.role == "constant" and not measures

    def _description(self) -> str:
        op = self.op
        if self.is_written_out and op.attrs["value"].listed.shape == self.shape.dims:
            listed = op.attrs["value"].listed
            if listed.size <= 6 and listed.dtype.kind in "iuf":
                return repr(listed.astype(str).tolist()).replace("'", "")
        text = op.site.text if op.site else ""
        # An `import` makes many nodes, and is the code of none of them.
        is_result = not text.startswith("import ") and not any(user.site == op.site for user in self.users)
        if is_result and 0 < len(text) <= _LONGEST_QUOTED_SOURCE and "\n" not in text and len(op.outputs) == 1:
            return text
        return self.name if self.value_index else op.name

    def consumers(self) -> list[Operation]:
        return list(self.users)

    def forget_user(self, op: Operation) -> None:
        # The newest user is the likely one, and a weight can have thousands.
        for index in reversed(range(len(self.users))):
            if self.users[index] is op:
                del self.users[index]
                return

    def get_shape(self) -> Shape:
        return self.shape

    def set_shape(self, shape: Any) -> None:
        """Add to what is known about the static shape."""
        stated = as_shape(shape)
        merged = self.shape.merge(stated)
        if merged is None:
            raise TfshValueError(
                "shape-mismatch",
                f"{self.label} has the shape {self.shape.text}, which cannot also be {stated.text}",
                help="set_shape only fills in unknown sizes; reshape gives a tensor of another shape",
            ).about(self, f"is {self.type_text}")
        if merged != self.shape:
            self.graph.journal.note(self._take_shape, self.shape)
            self._take_shape(merged)

    def _take_shape(self, shape: Shape) -> None:
        self.shape = shape
        self.graph.revision += 1
        # A value that was worked out from the old shape, as that of `shape(x) + 1` is, may no longer hold.
        pending = list(self.users)
        while pending:
            for tensor in pending.pop().outputs:
                if tensor.folded is not None:
                    tensor.folded = None
                    pending += tensor.users

    def __str__(self) -> str:
        shape = "" if self.shape.dims is None else f", shape={self.shape}"
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name}{device})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class Variable:
    """A handle on the four nodes of a variable: initial value, storage, initializer and ``read``.

    An imported graph may lack the initial value and the initializer.
    """

    __slots__ = ("alias", "initial_value", "initializer", "read", "ref", "superseded", "trainable")

    def __init__(
        self, ref: Tensor, read: Tensor, initial_value: Tensor | None, initializer: Operation | None, trainable: bool
    ) -> None:
        self.ref = ref
        self.read = read
        self.initial_value = initial_value
        self.initializer = initializer
        self.trainable = trainable
        self.alias = ""
        self.superseded = False
        for tensor in (ref, read):
            ref.graph.journal.set_item(ref.graph.variable_of, tensor, self)

    @property
    def op(self) -> Operation:
        return self.ref.op

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def graph(self) -> Graph:
        return self.ref.graph

    @property
    def device(self) -> str:
        return self.ref.device

    @property
    def dtype(self) -> DType:
        return self.ref.dtype

    @property
    def shape(self) -> Shape:
        return self.ref.shape

    @property
    def type_text(self) -> str:
        return self.ref.type_text

    @property
    def label(self) -> str:
        return self.ref.label

    def get_shape(self) -> Shape:
        return self.ref.shape

    def value(self) -> Tensor:
        return self.read

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


Node = Operation | Tensor | Variable


def operation_of(node: Node) -> Operation:
    return node if isinstance(node, Operation) else node.op
