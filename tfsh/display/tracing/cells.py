"""A recorded value as a cell of a table, and the tables of the variables that a run changed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfsh.display.brief import brief_value, short_name
from tfsh.display.diagram.summaries import global_name
from tfsh.display.learning.names import distinct_name, gradient_name
from tfsh.display.table import Cell, Column, Table
from tfsh.display.tracing.measures import COLUMN_TITLES, is_large, measure
from tfsh.display.tracing.record import Change, Seen, Value
from tfsh.display.view import NAME, QUIET, TYPE, VARIABLE, Line, View, clip, columns, escape
from tfsh.graph.nodes import Operation, Tensor

_LONGEST_VALUE = 60
_LONGEST_NAME = 30


def tensor_name(tensor: Tensor) -> str:
    """A gradient's blackboard name, unless the program has given it one."""
    return (not tensor.alias and gradient_name(tensor)) or short_name(tensor)


def abridged_name(tensor: Tensor) -> str:
    return abridged(tensor_name(tensor))


def brief_name(op: Operation) -> str:
    if name := global_name(op):
        return name
    is_read = op.op_def.role != "variable" and any(tensor.variable for tensor in op.outputs)
    return (
        escape(op.name) if is_read or not op.outputs else gradient_name(op.outputs[0]) or distinct_name(op.outputs[0])
    )


def abridged(name: str, width: int = _LONGEST_NAME) -> str:
    """A long name gives up its middle, since both ends tell it from its like."""
    head = clip(name, max(1, width * 3 // 5))
    return name if columns(name) <= width else head + clip(name[::-1], width - columns(head) + 1)[-2::-1]


def name_cell(name: str, style: str = NAME) -> Cell:
    return lambda width: [(abridged(name, width), style)]


def size_text(tensor: Tensor, value: Seen) -> str:
    """For a narrow column, where the usual dtype goes without saying."""
    return type_text(tensor, value).removeprefix("f32")


def type_text(tensor: Tensor, value: Seen) -> str:
    """A value's dtype and its sizes in this run."""
    return f"{tensor.dtype.short}[{','.join(map(str, value.shape))}]" if isinstance(value, Value) else ""


def is_measured(value: Seen, in_columns: bool = False) -> bool:
    return isinstance(value, Value) and value.whole and is_large(value.array, in_columns)


def value_cell(value: Seen, style: str = "", prefix: str = "", in_columns: bool = False) -> Cell:
    if not isinstance(value, Value):
        return [(prefix + repr(value), QUIET)]
    if is_measured(value, in_columns):
        measures = measure(value.array)
        return measures.in_columns() if in_columns else [(prefix, QUIET), *measures.in_words()]
    return lambda width: [(prefix, QUIET), (brief_value(value.array, min(width, _LONGEST_VALUE) - len(prefix)), style)]


def change_tables(changes: Sequence[Change]) -> list[Line | View]:
    """A small variable is shown before and after, and a large one by how far its elements moved."""
    small: list[list[Cell]] = []
    large: list[list[Cell]] = []
    has_large = any(is_measured(change.after) for change in changes)
    for op, old, new in changes:
        head: list[Cell] = [distinct_name(op.outputs[0]), type_text(op.outputs[0], new)]
        if is_measured(old, has_large) and is_measured(new, has_large) and old.shape == new.shape:
            with np.errstate(all="ignore"):
                large.append([*head, measure(np.subtract(new.array, old.array, dtype=np.float64)).in_columns()])
        else:
            small.append([*head, value_cell(old), "→", value_cell(new)])
    kind = Column("type", TYPE, least=16)
    tables = [
        Table([Column("variable", VARIABLE), kind, Column("before"), Column("", QUIET), Column("after")], small),
        Table([Column("variable, moved by", VARIABLE), kind, Column(COLUMN_TITLES, least=len(COLUMN_TITLES))], large),
    ]
    parts: list[Line | View] = [part for table in tables if table.rows for part in (Line(), table)]
    return [*parts, []] if parts else []
