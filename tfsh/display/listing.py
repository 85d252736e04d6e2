"""The tables of `ops`, `names` and `devices`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from tfsh.display.arrays import array_type
from tfsh.display.brief import brief_value, node_name, shell_name, some_of
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.usage import call_usage
from tfsh.display.view import DEVICE, NAME, OP, QUIET, TYPE, WRONG, Composite, Line, View, clip, text_of, wrap
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.graph.wording import counted
from tfsh.lang.calls import UserFunction
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.text import to_repr
from tfsh.runtime.hardware import EXTRAS
from tfsh.runtime.session import Session

_MOST_INPUTS = 5
_MOST_ITEMS = 6
_LONGEST_VALUE = 40
_OPS_COLUMNS = (
    Column("name", NAME, least=6),
    Column("node", least=20),
    Column("op", OP, least=16),
    Column("inputs"),
    Column("output", TYPE, least=16),
    Column("device", DEVICE),
)


class OpsTable(Composite):
    """Every node in the order of making. As in a NodeDef, ^ marks a control input."""

    is_paged = True

    def __init__(self, graph: Graph) -> None:
        self.rows = [
            [shell_name(op), op.name, op.type, _inputs(op), _outputs(op), op.device.removeprefix("/device:")]
            for op in graph.operations
        ]

    def parts(self, width: int) -> list[Line | View]:
        """Where the inputs do not fit beside the rest, they go on a line of their own below each node."""
        titles = [column.title for column in _OPS_COLUMNS]
        sizes = [max(map(len, cells)) if any(cells[1:]) else 0 for cells in zip(titles, *self.rows, strict=True)]
        if sum(size + 2 for size in sizes if size) <= width + 1:
            return [Table(_OPS_COLUMNS, self.rows)]
        indent = min(sizes[0] + 2 if sizes[0] else 0, width // 4) + 3
        return [Table(_OPS_COLUMNS, [*self._stacked(indent, width)])]

    def _stacked(self, indent: int, width: int) -> Iterator[list[str] | Across]:
        for name, node, op, inputs, *rest in self.rows:
            yield [name, node, op, "", *rest]
            if inputs:
                yield from map(Across, wrap([(f"{' ' * (indent - 1)}← {inputs}", QUIET)], width - 1, indent + 1))


def _inputs(op: Operation) -> str:
    return some_of([*map(node_name, op.inputs), *(f"^{other.name}" for other in op.control_inputs)], _MOST_INPUTS)


def _outputs(op: Operation) -> str:
    return some_of([tensor.type_text for tensor in op.outputs], 2)


def names_table(names: Mapping[str, object], graph: Graph) -> Table:
    columns = [Column("name", NAME), Column("kind", OP, least=10), Column("type", TYPE, least=16), Column("holds")]
    return Table(columns, [[name, kind_of(each), type_of(each), _holds(each, graph)] for name, each in names.items()])


def kind_of(value: object) -> str:
    """One or two words: ``tensor``, ``placeholder``, ``array``."""
    if isinstance(value, Tensor) and value.op.op_def.role == "placeholder":
        return "placeholder"
    if hasattr(type(value), "minimize"):
        return "optimizer"
    return describe(value).removeprefix("an ").removeprefix("a ").lstrip("_").lower()


def type_of(value: object) -> str:
    """The dtype and shape of what has them."""
    if isinstance(value, Tensor | Variable):
        return value.type_text
    return array_type(value) if isinstance(value, np.ndarray | np.generic) else ""


def _holds(value: object, graph: Graph) -> str:
    if isinstance(value, Node):
        op = operation_of(value)
        place = " (taken back)" if op.removed else "" if op.graph is graph else " (in another graph)"
        return value.name + place
    if isinstance(value, UserFunction):
        return text_of(call_usage(value.name, value.signature))
    if isinstance(value, list | tuple | dict):
        is_plain = not isinstance(value, dict) and len(value) <= _MOST_ITEMS
        if not (is_plain and all(isinstance(item, int | float | str | np.generic | None) for item in value)):
            return counted(len(value), "item")
    if isinstance(value, np.ndarray | np.generic):
        return brief_value(value, _LONGEST_VALUE)
    return clip(to_repr(value[:_LONGEST_VALUE] if isinstance(value, str) else value)[:200], _LONGEST_VALUE)


def devices_table(session: Session) -> Table:
    """Each device with the nodes that `with device` has pinned to it, then how to get the kinds that are missing."""
    devices = session.list_devices()
    pinned: Counter[object] = Counter()
    for wanted, count in Counter(op.device for op in session.graph.operations if op.device).items():
        pinned[next((each for each in devices if DeviceSpec.parse(wanted).allows(each.spec)), None)] += count
    rows: list[list[Cell] | Across] = []
    for device in devices:
        remarks = [device.description, "the default" if device is session.placer.default else ""]
        remarks.append(f"{counted(pinned[device], 'node')} pinned" if pinned[device] else "")
        rows.append([device.short_name, device.name])
        rows.append(["", [(", ".join(filter(None, remarks)), QUIET)]])
    if pinned[None]:
        rows.append(Across([(f"{counted(pinned[None], 'node')} pinned to a device that is not here", WRONG)]))
    for kind, advice in EXTRAS.items():
        if not session.context.hardware.of_type(kind, {}):
            rows.append(Across([(f"for {kind}: {advice}", QUIET)]))
    return Table([Column("", DEVICE, least=10), Column("")], rows)
