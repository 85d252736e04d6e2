"""What several rules need to know about a node, and how they point at one."""

from __future__ import annotations

from tfsh.errors import Label, Span
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.ops.arrays.arranging import TRANSPOSE
from tfsh.ops.arrays.shapes import RESHAPE
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.packing import PACK
from tfsh.ops.core.plumbing import IDENTITY, STOP_GRADIENT
from tfsh.ops.core.sources import CONST
from tfsh.ops.state.updates import is_optimizer as is_optimizer

_LONGEST_QUOTED = 72
_LOSS_WORDS = ("loss", "cost", "mse", "mae", "error", "entropy", "objective")


def is_update(op: Operation) -> bool:
    """Whether running it changes a variable."""
    return op.op_def.stateful and bool(op.inputs) and bool(op.outputs) and op.outputs[0].dtype.is_ref


def updated_variable(update: Operation) -> Variable | None:
    tensor = update.inputs[0]
    if len(beside := update.attrs.get("_class") or []) == 1 and is_update(tensor.op):
        # Updates can be chained by the thousand, and each names the variable that it is kept beside.
        storage = update.graph.by_name.get(beside[0].removeprefix("loc:@"))
        tensor = storage.outputs[0] if storage and storage.op_def.role == "variable" else tensor
    while tensor.op.inputs:
        tensor = tensor.op.inputs[0]
    return tensor.variable


def forward_node(op: Operation) -> Operation | None:
    """The node whose gradient this one helps to compute."""
    return op.derivative.node if op.derivative else None


def as_written(tensor: Tensor, user: Operation) -> Tensor:
    """The argument that the program passed, before the call that made `user` rearranged it."""
    while tensor.op.site == user.site and tensor.op.kind in (RESHAPE, TRANSPOSE, CAST, IDENTITY, STOP_GRADIENT):
        tensor = tensor.op.inputs[0]
    return tensor


def is_inner(tensor: Tensor, user: Operation) -> bool:
    """Whether the call that built `user` computed this input for itself, so that the program cannot change it."""
    source = as_written(tensor, user).op
    return user.call is not None and source.call is user.call and source.kind not in (CONST, PACK)


def is_named_as_loss(tensor: Tensor) -> bool:
    """A clue that may add to a suspicion. It must never excuse anything."""
    return bool(tensor.alias) and any(word in tensor.alias.lower() for word in _LOSS_WORDS)


def code_or_gap(tensor: Tensor) -> str:
    """As `spelling`, within code to type. A node's own name would not work there, so dots stand for it."""
    code = spelling(tensor)
    return "..." if not (tensor.alias or tensor.variable) and code in (tensor.name, tensor.op.name) else code


def operand_for(node: Node) -> str:
    """As `spelling`, ready for an operator or an index."""
    code = code_or_gap(node) if isinstance(node, Tensor) else spelling(node)
    return code if code.replace(".", "_").replace("_", "").isalnum() else f"({code})"


def quoted(span: Span | None) -> str:
    """The program's own text, if it is short enough for a line of help."""
    return span.text if span and len(span.text) <= _LONGEST_QUOTED and "\n" not in span.text else "..."


def mark(place: Span | Node | None, text: str) -> list[Label]:
    """A label at a place, or where a node was made, if that is known."""
    span = place if place is None or isinstance(place, Span) else operation_of(place).site
    return [Label(span, text)] if span else []


def listing(nodes: list[Variable]) -> str:
    names = [node.label for node in nodes[:3]]
    if len(nodes) > 3:
        return f"{', '.join(names)} and {len(nodes) - 3} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
