"""What `inspect` shows: every property of a tensor, a variable, an operation, a graph or a session."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tfsh.display.arrays import ArrayView
from tfsh.display.brief import brief_value, shell_name, some_of
from tfsh.display.code import highlight, printable
from tfsh.display.table import Cell, Column, Table
from tfsh.display.usage import default_text
from tfsh.display.view import DEVICE, HEADING, OP, QUIET, TYPE, Composite, Line, View, clip, escape, wrap
from tfsh.graph.graph import GLOBAL_VARIABLES, Graph
from tfsh.graph.literal import Literal
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import counted
from tfsh.runtime.session import Session
from tfsh.workspace import PROMPT

Subject = Tensor | Variable | Operation | Graph | Session
Row = tuple[str, Cell]

_MOST_LISTED = 12
_COLUMNS = (Column("", QUIET, least=16), Column(""))


class Properties(Composite):
    """`session` is where a variable's current value is looked up. Nothing is run, and no node is added."""

    is_paged = True

    def __init__(self, subject: Subject, session: Session) -> None:
        self.subject = subject
        self.session = session

    def parts(self, width: int) -> list[Line | View]:
        subject, value = self.subject, None
        if isinstance(subject, Variable):
            value = self.session.value_of(subject.op)
            rows = [*_of_tensor(subject.ref, subject.read), *_of_variable(subject, value, self.session)]
        elif isinstance(subject, Tensor):
            rows = [*_of_tensor(subject, subject)]
        elif isinstance(subject, Operation):
            rows = [*_of_operation(subject)]
        else:
            rows = [*(_of_graph(subject) if isinstance(subject, Graph) else _of_session(subject, self.session))]
        title = f"{type(subject).__name__} {escape(getattr(subject, 'alias', ''))}".strip()
        lines: list[Line | View] = [*wrap([(title, HEADING)], width), Table(_COLUMNS, rows)]
        if value is not None and value.ndim > 1:
            lines += [[("   ", ""), *line] for line in ArrayView(value).lines(width - 3)]
        return lines


def node_table(op: Operation) -> Table:
    return Table(_COLUMNS, [*_of_operation(op)])


def _named(op: Operation) -> str:
    """A node's name, with its shell name if it has one."""
    return f"{op.name} (`{alias}`)" if (alias := shell_name(op)) else op.name


def _listed(names: Iterable[str]) -> str:
    return some_of(list(names), _MOST_LISTED) or "none"


def _node(op: Operation) -> Line:
    return [(escape(op.name) + " ", ""), (f"({op.type})", OP)]


def _origin(op: Operation) -> Iterator[Row]:
    yield "device", [(escape(op.device), DEVICE)] if op.device else "not pinned: the session chooses"
    if op.removed or op.graph.retired:
        yield "graph", "taken back, so it is in no graph" if op.removed else "an old one, from before `reset`"
    if site := op.site:
        code = clip(site.line_text.strip(), 200)
        place = f"line {site.line}" if site.source.name == PROMPT else f"{site.source.name}, line {site.line}"
        yield "made on", [(f"{escape(place)}: ", ""), *printable(highlight(code, {})[0])]


def _of_tensor(tensor: Tensor, used_as: Tensor) -> Iterator[Row]:
    shape = tensor.shape
    yield "name", tensor.name
    yield "op", _node(tensor.op)
    yield "output index", str(tensor.value_index)
    yield "dtype", [(tensor.dtype.name, TYPE)]
    yield "shape", [(str(shape), TYPE), (f"  {_shape_facts(shape)}", QUIET)]
    if tensor.op.inputs:
        yield "inputs", _listed(each.name for each in tensor.op.inputs)
    if tensor.op.op_def.role == "constant":
        yield "value", _attr_text(tensor.op.attrs["value"])
    own = (used_as.op, getattr(tensor.variable, "initializer", None)) if used_as is not tensor else ()
    users = dict.fromkeys([*used_as.users, *tensor.users])
    yield "consumers", _listed(_named(op) for op in users if op not in own)
    yield from _origin(tensor.op)


def _shape_facts(shape: Shape) -> str:
    if shape.dims is None:
        return "even the rank is unknown until a run"
    count = shape.num_elements()
    return f"rank {len(shape.dims)}, " + ("? is known only in a run" if count is None else counted(count, "element"))


def _of_variable(variable: Variable, value: Any, session: Session) -> Iterator[Row]:
    start = variable.initial_value
    yield "trainable", default_text(variable.trainable)
    if start is not None and start.op.op_def.role == "constant":
        yield "initial value", [*_node(start.op), (f"  {_attr_text(start.op.attrs['value'])}", "")]
    else:
        yield "initial value", "none" if start is None else _node(start.op)
    yield "initializer", _node(variable.initializer) if variable.initializer else "none"
    yield "read node", _node(variable.read.op)
    if value is not None:
        yield "current value", brief_value(value, 200) if value.ndim <= 1 else ""
    elif session.graph is variable.graph:
        yield "current value", "none yet: it is not initialized, so type `init new=true`"
    else:
        yield "current value", "none: the default session runs another graph"


def _of_operation(op: Operation) -> Iterator[Row]:
    yield "name", op.name
    yield "type", [(op.type, OP), (f"  {op.op_def.summary}", QUIET)]
    yield from _edges("inputs", op.inputs)
    yield "control inputs", _listed(map(_named, op.control_inputs))
    yield from _edges("outputs", op.outputs)
    yield "consumers", _listed(map(_named, dict.fromkeys(user for each in op.outputs for user in each.users)))
    for index, (key, value) in enumerate(sorted(op.attrs.items())):
        yield "" if index else "attrs", f"{key} = {_attr_text(value)}"
    yield from _origin(op)


def _edges(title: str, tensors: Sequence[Tensor]) -> Iterator[Row]:
    if not tensors:
        yield title, "none"
    for index, tensor in enumerate(tensors[:_MOST_LISTED]):
        yield "" if index else title, [(escape(tensor.name) + "  ", ""), (tensor.type_text, TYPE)]
    if len(tensors) > _MOST_LISTED:
        yield "", f"and {len(tensors) - _MOST_LISTED:,} more"


def _attr_text(value: object) -> str:
    if isinstance(value, Literal):
        if value.listed.shape == value.sizes:
            return brief_value(value.listed, 60)
        return f"{brief_value(value.listed.squeeze(), 40)}, filled out to {list(value.sizes)}"
    if isinstance(value, tuple | list):
        return f"[{some_of([_attr_text(each) for each in value], _MOST_LISTED)}]"
    return str(value) if isinstance(value, Shape | bytes) else default_text(value)


def _variables(graph: Graph) -> list[Variable]:
    return [each for each in graph.collections.get(GLOBAL_VARIABLES, ()) if isinstance(each, Variable)]


def _of_graph(graph: Graph) -> Iterator[Row]:
    ops, variables = graph.operations, _variables(graph)
    types = Counter(op.type for op in ops).most_common()
    weights = sum(each.shape.num_elements() or 0 for each in variables if each.trainable)
    yield "operations", f"{len(ops):,}"
    yield "op types", _listed(f"{count:,} {name}" for name, count in types)
    yield "placeholders", _listed(_named(op) for op in ops if op.op_def.role == "placeholder")
    yield "variables", _listed(_named(each.op) for each in variables)
    yield "trainable", counted(weights, "number")
    yield "scopes", _listed(dict.fromkeys(op.name.partition("/")[0] + "/" for op in ops if "/" in op.name))
    yield "collections", _listed(f"{key} ({len(items)})" for key, items in graph.collections.items() if items)
    yield "random seed", default_text(graph.seed)
    yield "finalized", default_text(graph.finalized)


def _of_session(session: Session, default: Session) -> Iterator[Row]:
    ready = {op for op, cell in session.cells.items() if cell.initialized}
    variables = [each.op for each in _variables(session.graph)]
    yield "state", "closed" if session.closed else "open, and the default session" if session is default else "open"
    yield "graph", counted(len(session.graph.operations), "operation")
    yield "devices", [(_listed(device.short_name for device in session.list_devices()), DEVICE)]
    yield "default device", [(session.placer.default.short_name, DEVICE)]
    yield "initialized", _listed(_named(op) for op in variables if op in ready)
    yield "uninitialized", _listed(_named(op) for op in variables if op not in ready)
    yield "places", "every node of the graph" if session.places_all else "only the nodes that a run needs"
    yield "config", repr(session.config)
