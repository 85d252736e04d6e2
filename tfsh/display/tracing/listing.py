"""The view that `trace` gives: what was fed, each step with its value, and what the run changed or left out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from tfsh.display.brief import alias_of, any_off_the_host, node_name, shell_name, short_name, some_of
from tfsh.display.diagram.training import is_update
from tfsh.display.learning.names import distinct_name, gradient_name
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.tracing.cells import (
    brief_name,
    change_tables,
    is_measured,
    name_cell,
    size_text,
    tensor_name,
    type_text,
    value_cell,
)
from tfsh.display.tracing.measures import COLUMN_TITLES
from tfsh.display.tracing.record import Entry, LoopRemark, Recording, Seen, StepEvent, input_tensors, output_tensors
from tfsh.display.tracing.selection import select
from tfsh.display.view import (
    DEVICE,
    FED,
    NAME,
    OP,
    QUIET,
    TYPE,
    VARIABLE,
    WRONG,
    Composite,
    Line,
    View,
    clip,
    escape,
    wrap,
)
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import counted
from tfsh.runtime.steps import DEAD, Step

_MOST_ENTRIES = 1000
_LONGEST_INPUT_NAME = 11  # a longer one gives way to its step's number
_MOST_INPUTS = 8
_FEW_OUTPUTS = 2
_FEW_CHANGES = 6
_ROOM_FOR_OPS = 100  # columns


class TraceView(Composite):
    """A table of every fact about each step. Large values need room, so with those it has fewer columns."""

    is_paged = True

    def __init__(
        self,
        recording: Recording,
        only: Sequence[Operation | str] | None = None,
        opened: Collection[str] = (),
        everything: bool = False,
    ) -> None:
        assert recording.plan is not None
        self.recording = recording
        self.plan = recording.plan
        self.opened = opened
        self.everything = everything
        self.selection = select(recording, only, opened, everything)
        self.fetched = {element for element, _ in self.plan.fetches}
        self.has_devices = any_off_the_host(self.plan.all_steps())

    def parts(self, width: int) -> list[Line | View]:
        selection, changes = self.selection, self.recording.changes
        entries = selection.entries if self.recording.turns else _shortened(selection.entries)
        values = [value for entry in entries if isinstance(entry, StepEvent) for value in entry.outputs or ()]
        is_large = any(map(is_measured, values))
        is_brief = selection.is_outline or (is_large and (width < _ROOM_FOR_OPS or not selection.is_whole))
        table = self._brief_table(entries, width, is_large) if is_brief else self._full_table(entries, width)
        if selection.is_outline and len(changes) > _FEW_CHANGES:
            changes = [change for change in changes if not is_update(change.variable)]
        elif not (selection.is_whole or selection.is_outline):
            changes = []
        ending = [part for line in self._ending() for part in wrap([(" ", ""), *line], width, 3)]
        return [table, *change_tables(changes), *ending]

    def _brief_table(self, entries: list[Entry], width: int, is_large: bool) -> Table:
        is_tight = is_large and width < _ROOM_FOR_OPS
        kind = size_text if is_tight else type_text
        rows: list[Sequence[Cell] | Across] = []
        for tensor, value in self._fed():
            name, op_type = (f"{distinct_name(tensor)} (fed)", "") if is_tight else (distinct_name(tensor), "fed")
            rows.append(["", name, [(op_type, FED)], "", kind(tensor, value), value_cell(value, in_columns=is_large)])
        for entry in entries:
            if isinstance(entry, LoopRemark):
                rows.append(_remark(entry))
                continue
            step, results = entry.step, list(self._results(entry, _FEW_OUTPUTS, kind, is_large)) or [["", ""]]
            device = step.device.short_name * self.has_devices
            name = brief_name(step.op) if step.tensor is None else f"copy of {tensor_name(step.tensor)}"
            op_type = "" if is_tight or step.tensor is not None else step.op.type
            rows.append([str(entry.number), name_cell(name), op_type, device, *results[0]])
            rows += (["", "", "", "", *result] for result in results[1:])
        titles = [Column("#", QUIET, right=True), Column("name", NAME, least=30), Column("op", OP, least=24)]
        titles += [Column("device", DEVICE, least=30), Column("shape" if is_tight else "type", TYPE, least=30)]
        value_title = Column(COLUMN_TITLES, least=len(COLUMN_TITLES)) if is_large else Column("value", least=20)
        return Table([*titles, value_title], rows)

    def _fed(self) -> list[tuple[Tensor, Seen]]:
        return list(self.recording.fed.items()) if self.selection.is_whole or self.selection.is_outline else []

    def _full_table(self, entries: list[Entry], width: int) -> Table:
        longest_name = max(width // 5, width - 70)
        titles = [
            Column("#", QUIET, right=True),
            Column("name", NAME),
            Column("node", least=longest_name + 4),
            Column("op", OP, least=14),
            Column("inputs", least=10),
            Column("device", DEVICE, least=20),
            Column("type", TYPE, least=14),
            Column("value", least=14),
        ]
        return Table(titles, list(self._rows(entries, longest_name)))

    def _rows(self, entries: list[Entry], longest_name: int) -> Iterator[Sequence[Cell] | Across]:
        for tensor, value in self._fed():
            shown = [type_text(tensor, value), value_cell(value)]
            yield ["", alias_of(tensor), node_name(tensor), [("fed", FED)], "", "", *shown]
        numbers: dict[Operation, int] = {}
        # Long names would crowd the values out, so their scope stands above them as a heading.
        ops = {entry.step.op for entry in entries if isinstance(entry, StepEvent)}
        headed = {_scope_of(op) for op in ops if len(op.name) > longest_name}
        scope = ""
        for entry in entries:
            if isinstance(entry, LoopRemark):
                yield _remark(entry)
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
            results = list(self._results(entry, _MOST_INPUTS, type_text, in_columns=False)) or [["", ""]]
            yield [str(entry.number), *head, step.device.short_name if self.has_devices else "", *results[0]]
            yield from (["", "", "", "", "", "", *result] for result in results[1:])
            if step.tensor is None:
                numbers[step.op] = entry.number

    def _node(self, event: StepEvent, name: str, numbers: dict[Operation, int]) -> list[Cell]:
        op = event.step.op
        tensors = input_tensors(event)
        inputs = [self._input_name(tensor, numbers) for tensor in tensors]
        inputs += [f"^#{numbers[other]}" for other in op.control_inputs if other in numbers]
        cells = [
            shell_name(op),
            "".join(map(gradient_name, op.outputs[:1])) or name,
            op.type,
            some_of(inputs, _MOST_INPUTS),
        ]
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

    def _results(
        self, event: StepEvent, most: int, kind: Callable[[Tensor, Seen], str], in_columns: bool
    ) -> Iterator[list[Cell]]:
        if event.outputs is None or not event.ran:
            yield ["", [("failed", WRONG)] if event.outputs is None else [("dead", QUIET)]]
            return
        role = event.step.op.op_def.role if event.step.kind == "op" else ""
        pairs = list(zip(output_tensors(event), event.outputs, strict=True))
        for tensor, value in pairs[: 1 if role == "merge" else most]:
            if role == "switch" and value is DEAD:
                continue
            side = f"{('false', 'true')[tensor.value_index]}: " if role == "switch" else ""
            side = side or (f":{tensor.value_index} " if len(pairs) > 1 and role != "merge" else "")
            yield [
                kind(tensor, value),
                value_cell(value, NAME if tensor in self.fetched else "", side, in_columns),
            ]
        if len(pairs) > most:
            yield ["", [(f"and {len(pairs) - most:,} more", QUIET)]]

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
            most = 6 if self.selection.is_whole else min(3, len(names)) or 1
            names += [escape(op.name) for op in pruned if not shell_name(op)]
            line += [("; not needed: ", ""), (some_of(names, most), QUIET)]
        yield line
        for flaw, event in recording.first.items():
            yield [(f"the first {flaw}", WRONG), (f" is at step {event.number:,}, {brief_name(event.step.op)}", "")]
        if not self.selection.is_whole:
            shown = f"{sum(isinstance(entry, StepEvent) for entry in self.selection.entries):,}"
            more = "; add `with open=true` for all, or `only=` to choose" if self.selection.is_outline else ""
            yield [(f"{shown} of {counted(len(recording.events), 'step')} shown{more}", QUIET)]
        elif recording.turns is None and any(
            isinstance(e, LoopRemark) and "not shown" in e.text for e in recording.entries
        ):
            yield [("to see another turn, end the line as in: with turn=3", QUIET)]


class StepView(TraceView):
    """The same run, for a terminal or a screen to show a node at a time. Anywhere else it is the trace."""


def _remark(remark: LoopRemark) -> Across:
    return Across([(f"── {escape(remark.text)}", VARIABLE)])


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
    return [*entries[:kept], LoopRemark(f"{len(entries) - 2 * kept:,} steps are not shown"), *entries[-kept:]]
