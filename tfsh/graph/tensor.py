"""A tensor: an edge of a graph, along which a value will flow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.dtypes import DType
from tfsh.graph.later import later
from tfsh.graph.mentions import written
from tfsh.graph.operation import Operation
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.tensor_like import TensorLike

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.graph.variable import Variable

_LONGEST_QUOTED_SOURCE = 32


class Tensor(TensorLike):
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
        """What a message calls it: what the line under way does, its shell name, its value, its code, or its node."""
        self.graph.name_nodes()
        variable = self.variable
        alias, here = self.alias or (variable.alias if variable else ""), written(self)
        if here.isidentifier() or (here and not alias):
            return f"`{here}`"
        return f"`{alias or (variable.op.name if variable else self._description())}`"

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

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Its value, from a run in the default session unless another is given."""
        return later.run(self, feed_dict, session)

    def assign(self, value: Any, name: str | None = None) -> Tensor:
        """For a part of a variable, such as `v[0]`: a node that stores `value` there each time it is run."""
        return later.assign(self, value, name=name)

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

    def __bool__(self) -> NoReturn:
        message = f"a condition is decided now, but {self.label} has no value until a run"
        advice = "let the graph choose, with `cond` or `where`, and join conditions with `&` and `|`; or run it first"
        if self.shape.dims and self.shape.num_elements() != 1:
            advice = "it has many elements: run `reduce_all` or `reduce_any` of it, or choose for each with `where`"
        raise TfshTypeError("tensor-as-bool", message, help=advice).about(self, f"is a node of type {self.type_text}")

    def __str__(self) -> str:
        shape = "" if self.shape.dims is None else f", shape={self.shape}"
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name}{device})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"
