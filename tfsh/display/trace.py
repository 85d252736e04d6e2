"""The view that `trace` gives: what was fed, each step with its value, and what the run changed or left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tfsh.display.brief import alias_of, any_off_the_host, brief_value, node_name, shell_name, short_name, some_of
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.trace_record import Entry, Event, Recording, Remark, Seen, Value
from tfsh.display.view import DEVICE, FED, NAME, OP, QUIET, TYPE, VARIABLE, WRONG, Line, View, clip, escape, wrap
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import counted
from tfsh.runtime.steps import DEAD, Step

_MOST_ENTRIES = 1000
_LONGEST_INPUT_NAME = 11  # a longer one gives way to its step's number
_MOST_INPUTS = 8
_LONGEST_VALUE = 60


class TraceView(View):
    def __init__(self, recording: Recording) -> None:
        assert recording.plan is not None
        self.recording = recording
        self.plan = recording.plan
        self.fetched = {element for element, _ in self.plan.fetches}
        self.has_devices = any_off_the_host(self.plan.all_steps())

    def lines(self, width: int) -> list[Line]:
        longest_name = max(width // 5, width - 70)
        columns = [
            Column("#", QUIET, right=True),
            Column("name", NAME),
            Column("node", least=longest_name + 4),
            Column("op", OP, least=14),
            Column("inputs", least=10),
            Column("device", DEVICE, least=20),
            Column("type", TYPE, least=14),
            Column("value", least=14),
        ]
        table = Table(columns, list(self._rows(longest_name)))
        ending = [part for line in self._ending() for part in wrap([(" ", ""), *line], width, 3)]
        return [*table.lines(width), *self._changes(width), *ending]

    def _rows(self, longest_name: int) -> Iterator[Sequence[Cell] | Across]:
        for tensor, value in self.recording.fed.items():
            shown = [type_text(tensor, value), value_cell(value)]
            yield ["", alias_of(tensor), node_name(tensor), [("fed", FED)], "", "", *shown]
        numbers: dict[Operation, int] = {}
        entries = self.recording.entries if self.recording.turns else _shortened(self.recording.entries)
        # Long names would crowd the values out, so their scope stands above them as a heading.
        ops = {entry.step.op for entry in entries if isinstance(entry, Event)}
        headed = {_scope_of(op) for op in ops if len(op.name) > longest_name}
        scope = ""
        for entry in entries:
            if isinstance(entry, Remark):
                yield Across([(f"── {escape(entry.text)}", VARIABLE)])
                scope = ""
                continue
            step = entry.step
            own = _scope_of(step.op) if step.kind == "op" else ""
            scope, earlier = own if own in headed else "", scope
            if scope and scope != earlier:
                yield Across([(escape(scope), QUIET)], 2)
            name = escape(step.op.name.removeprefix(scope))
            name = " " + clip(name, longest_name - 1) if scope else name
            head = self._transfer(step) if step.tensor is not None else self._node(entry, name, numbers)
            results = list(self._results(entry)) or [["", ""]]
            yield [str(entry.number), *head, step.device.short_name if self.has_devices else "", *results[0]]
            yield from (["", "", "", "", "", "", *result] for result in results[1:])
            if step.tensor is None:
                numbers[step.op] = entry.number

    def _node(self, event: Event, name: str, numbers: dict[Operation, int]) -> list[Cell]:
        op = event.step.op
        tensors = input_tensors(event)
        inputs = [self._input_name(tensor, numbers) for tensor in tensors]
        inputs += [f"^#{numbers[other]}" for other in op.control_inputs if other in numbers]
        cells = [shell_name(op), name, op.type, some_of(inputs, _MOST_INPUTS)]
        return list(cells) if event.ran or event.outputs is None else [[(cell, QUIET)] for cell in cells]

    def _input_name(self, tensor: Tensor, numbers: dict[Operation, int]) -> str:
        name = short_name(tensor)
        is_short = len(name) <= _LONGEST_INPUT_NAME and "/" not in name and not tensor.superseded
        if is_short or tensor in self.recording.fed or tensor.op not in numbers:
            return name
        return f"#{numbers[tensor.op]}" + (f":{tensor.value_index}" if tensor.value_index else "")

    def _transfer(self, step: Step) -> list[Cell]:
        assert step.tensor is not None
        source = f"{short_name(step.tensor)} from {step.inputs[0].device.short_name}"
        return ["", "", [("Send → Recv", DEVICE)], source]

    def _results(self, event: Event) -> Iterator[list[Cell]]:
        if event.outputs is None or not event.ran:
            yield ["", [("failed", WRONG)] if event.outputs is None else [("dead", QUIET)]]
            return
        role = event.step.op.op_def.role if event.step.kind == "op" else ""
        pairs = list(zip(output_tensors(event), event.outputs, strict=True))
        for tensor, value in pairs[: 1 if role == "merge" else _MOST_INPUTS]:
            if role == "switch" and value is DEAD:
                continue
            side = f"{('false', 'true')[tensor.value_index]}: " if role == "switch" else ""
            side = side or (f":{tensor.value_index} " if len(pairs) > 1 and role != "merge" else "")
            yield [type_text(tensor, value), value_cell(value, NAME if tensor in self.fetched else "", side)]
        if len(pairs) > _MOST_INPUTS:
            yield ["", [(f"and {len(pairs) - _MOST_INPUTS:,} more", QUIET)]]

    def _changes(self, width: int) -> list[Line]:
        rows: list[list[Cell]] = [
            [
                short_name(op.outputs[0]),
                type_text(op.outputs[0], new),
                value_cell(old),
                "→",
                value_cell(new),
            ]
            for op, old, new in self.recording.changes
        ]
        columns = [
            Column("variable", VARIABLE),
            Column("type", TYPE),
            Column("before"),
            Column("", QUIET),
            Column("after"),
        ]
        return [[], *Table(columns, rows).lines(width), []] if rows else []

    def _ending(self) -> Iterator[Line]:
        recording = self.recording
        ops = recording.session.graph.operations
        used = {*self.plan.operations, *(tensor.op for tensor in recording.fed)}
        line: Line = [(f"ran {len(recording.ran):,} of {counted(len(ops), 'node')}", "")]
        if recording.fed:
            line.append((f", with {len(recording.fed):,} fed", ""))
        if dead := recording.dead - recording.ran:
            line.append((f"; {len(dead):,} dead, in a branch not taken", ""))
        if any(event.outputs is None for event in recording.events[-1:]):
            line.append((", then stopped", WRONG))
        if pruned := [op for op in ops if op not in used]:
            names = [name for op in pruned if (name := shell_name(op))]
            names += [escape(op.name) for op in pruned if not shell_name(op)]
            line += [("; not needed: ", ""), (some_of(names, 6), QUIET)]
        yield line
        if recording.turns is None and any(isinstance(e, Remark) and "not shown" in e.text for e in recording.entries):
            yield [("to see another turn, end the line as in: with turn=3", QUIET)]


class StepView(TraceView):
    """The same run, for a terminal to show a node at a time. Anywhere else it is the trace."""


def _scope_of(op: Operation) -> str:
    """A constant such as ``a/mul/y`` counts as part of its user, and so lies in ``a/``."""
    scope = op.name.rpartition("/")[0]
    if op.op_def.role == "constant" and any(user.name == scope for user in op.outputs[0].users[:1]):
        scope = scope.rpartition("/")[0]
    return scope and scope + "/"


def _shortened(entries: list[Entry]) -> list[Entry]:
    if len(entries) <= _MOST_ENTRIES:
        return entries
    kept = _MOST_ENTRIES // 4
    return [*entries[:kept], Remark(f"{len(entries) - 2 * kept:,} steps are not shown"), *entries[-kept:]]


def input_tensors(event: Event) -> Sequence[Tensor]:
    """The tensor behind each of a step's inputs. A loop's Merge takes one: from Enter, then from NextIteration."""
    step = event.step
    if step.tensor is not None:
        return [step.tensor]
    if len(event.inputs) == len(step.op.inputs):
        return step.op.inputs
    return [tensor for tensor in step.op.inputs if (tensor.op.op_def.role == "next") == (event.turn > 1)][:1]


def output_tensors(event: Event) -> Sequence[Tensor]:
    return [event.step.tensor] if event.step.tensor is not None else event.step.op.outputs


def type_text(tensor: Tensor, value: Seen) -> str:
    """A value's dtype and its sizes in this run."""
    return f"{tensor.dtype.short}[{','.join(map(str, value.shape))}]" if isinstance(value, Value) else ""


def value_cell(value: Seen, style: str = "", prefix: str = "") -> Cell:
    if not isinstance(value, Value):
        return [(prefix + repr(value), QUIET)]
    return lambda width: [(prefix, QUIET), (brief_value(value.array, min(width, _LONGEST_VALUE) - len(prefix)), style)]
