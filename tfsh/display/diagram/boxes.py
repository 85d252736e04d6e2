"""From groups of nodes to a diagram: boxes, and the edges between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from tfsh.display.brief import short_name
from tfsh.display.diagram import captions
from tfsh.display.diagram.groups import TRAINING, Group
from tfsh.display.view import DEVICE, TYPE, Line
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.wording import counted
from tfsh.ops.control.branches import MERGE
from tfsh.ops.math.arithmetic import ADD, ADD_N, MAXIMUM, MINIMUM, MUL
from tfsh.ops.math.imported_arithmetic import ADD_V2
from tfsh.ops.math.logic import EQUAL, LOGICAL_AND, LOGICAL_OR, NOT_EQUAL

# Their operands may swap places to spare a crossing. All others keep them in order from left to right.
_SYMMETRIC = frozenset((ADD, ADD_V2, ADD_N, MUL, MAXIMUM, MINIMUM, EQUAL, NOT_EQUAL, LOGICAL_AND, LOGICAL_OR, MERGE))
_MOST_OUTPUTS_OF_A_FOLD = 4
LAST_PLACE = 1 << 30  # to the right of every tensor, where control edges go


class Box:
    """`kind` is its group's, or else constant, placeholder or transfer. `opens` is the name that opens a fold."""

    __slots__ = ("caption", "is_slim", "kind", "opens", "ops", "ordered", "results", "title")

    def __init__(self, kind: str, title: str, caption: list[Line], ops: Sequence[Operation] = ()) -> None:
        self.kind = kind
        self.title = title
        self.caption = caption
        self.ops = ops
        self.opens = ""
        self.is_slim = False
        self.ordered = kind == "node" and ops[0].kind not in _SYMMETRIC
        self.results: list[Signal] = []  # the outputs to label even if no edge takes them

    @property
    def is_folded(self) -> bool:
        return bool(self.opens)


class Signal(NamedTuple):
    """What leaves a box by one opening: a tensor, a bundle of tensors, or only the news that it has run."""

    source: Box
    key: Hashable  # None for a control edge
    label: str = ""
    name: str = ""  # what a box far away calls it
    place: int = 0  # from the left


class Edge(NamedTuple):
    signal: Signal
    target: Box
    place: int  # among the target's inputs
    loops: bool = False  # it carries a value into a loop's next turn

    @property
    def source(self) -> Box:
        return self.signal.source

    @property
    def is_control(self) -> bool:
        return self.signal.key is None

    @property
    def is_gathered(self) -> bool:
        """Training takes something from nearly every box. So many wires would hide the model, and none is drawn."""
        is_inward = self.target.kind in TRAINING and self.source.kind not in TRAINING
        return is_inward or (self.source.kind == "gradients" and self.is_control)


class Diagram(NamedTuple):
    boxes: list[Box]
    edges: list[Edge]
    transfers: dict[tuple[Tensor, str], Box]  # by what is copied, and to which device


def connect(groups: Sequence[Group], devices: Mapping[Operation, str], slim: bool) -> Diagram:
    """Join the groups as their nodes are joined. `devices` is empty unless the drawing should show them."""
    boxes = [_box(group, devices) for group in groups]
    wiring = _Wiring(boxes, devices)
    for box in boxes:
        wiring.add_edges_into(box)
    edges = _without_implied(_bundled(list(wiring.edges)))
    feeding = {edge.source for edge in edges if not edge.is_gathered}
    for box, group in zip(boxes, groups, strict=True):
        if box.is_folded and box not in feeding and box.kind not in TRAINING:
            box.results = [_signal(box, tensor) for op in group.steps[-1:] for tensor in op.outputs[:1]]
    boxes += wiring.transfers.values()
    return Diagram(boxes, _slimmed(boxes, edges) if slim else edges, wiring.transfers)


def _box(group: Group, devices: Mapping[Operation, str]) -> Box:
    lines = captions.caption(group)
    if used := sorted({devices[op] for op in group.ops if op in devices}):
        lines.append([("on " + ", ".join(used), DEVICE)])
    if group.is_folded:
        box = Box(group.kind, captions.title(group), lines, group.ops)
        box.opens = group.name
        return box
    op = captions.main_op(group)
    kind = op.op_def.role if op.op_def.role in ("constant", "placeholder") else group.kind
    box = Box(kind, captions.title(group), lines, group.ops)
    shown = op.outputs[:1] if op.op_def.role == "merge" else op.outputs[: captions.MOST_RESULTS]
    box.results = [_signal(box, tensor) for tensor in shown if op.op_def.role not in ("switch", "next")]
    return box


def _signal(box: Box, tensor: Tensor) -> Signal:
    if box.kind == "variable" and tensor.variable:
        tensor = tensor.variable.ref
    place = tensor.op.id if box.is_folded else tensor.value_index
    name = box.title if box.is_folded else short_name(tensor)
    return Signal(box, tensor, captions.edge_label(tensor), name, place)


class _Wiring:
    """Gathers the edges between boxes, by way of a Send and a Recv where they change device."""

    def __init__(self, boxes: list[Box], devices: Mapping[Operation, str]) -> None:
        self.box_of = {op: box for box in boxes for op in box.ops}
        self.devices = devices
        self.edges: dict[Edge, None] = {}
        self.transfers: dict[tuple[Tensor, str], Box] = {}

    def add_edges_into(self, box: Box) -> None:
        box_of = self.box_of
        for op in box.ops:
            for index, tensor in enumerate(op.inputs):
                source = box_of.get(tensor.op, box)
                if source is not box:
                    signal = self._on_device_of(op, tensor, _signal(source, tensor))
                    place = index if box.kind == "node" else 0
                    self.edges[Edge(signal, box, place, tensor.op.op_def.role == "next")] = None
            for other in op.control_inputs:
                source = box_of.get(other, box)
                if source is not box:
                    self.edges[Edge(Signal(source, None, "", source.title, LAST_PLACE), box, LAST_PLACE)] = None

    def _on_device_of(self, user: Operation, tensor: Tensor, signal: Signal) -> Signal:
        here, there = self.devices.get(user, ""), self.devices.get(tensor.op, "")
        kinds = {signal.source.kind, self.box_of[user].kind}
        if here == there or not here or not there or {"stretch", *TRAINING} & kinds:
            return signal
        if (tensor, here) not in self.transfers:
            caption: list[Line] = [[("Send ", DEVICE), (there, "")], [("Recv ", DEVICE), (here, "")]]
            self.transfers[tensor, here] = Box("transfer", f"Send to {here}", caption)
            self.edges[Edge(signal, self.transfers[tensor, here], 0)] = None
        return Signal(self.transfers[tensor, here], signal.key, signal.label, f"{signal.name} on {here}")


def _bundled(edges: list[Edge]) -> list[Edge]:
    """Where many tensors leave a box, and either end is a fold, those with one target become one edge."""
    outputs = defaultdict(set)
    for edge in edges:
        if _may_bundle(edge):
            outputs[edge.source].add(edge.signal)
    kept, bundles = [], defaultdict(list)
    for edge in edges:
        is_one_of_many = len(outputs[edge.source]) > _MOST_OUTPUTS_OF_A_FOLD or edge.source.kind == "gradients"
        if is_one_of_many and _may_bundle(edge):
            bundles[edge.source, edge.target].append(edge)
        else:
            kept.append(edge)
    for (source, target), (first, *others) in bundles.items():
        bundle = Signal(source, target, counted(1 + len(others), "tensor"), source.title, first.signal.place)
        kept.append(first._replace(signal=bundle) if others else first)
        source.results = []
    return kept


def _may_bundle(edge: Edge) -> bool:
    return (edge.source.is_folded or edge.target.is_folded) and not (edge.is_control or edge.is_gathered)


def _slimmed(boxes: list[Box], edges: list[Edge]) -> list[Edge]:
    """Shorten the captions. Where a box has one output, its type goes inside, which spares the line below."""
    outputs = {box: set(box.results) for box in boxes}
    for edge in edges:
        if not (edge.is_control or edge.is_gathered):
            outputs[edge.source].add(edge.signal)
    typed = set()
    for box, signals in outputs.items():
        only = signals.pop() if len(signals) == 1 else None
        is_type = only and isinstance(only.key, Tensor) and only.key.op.op_def.role != "switch"
        if only and (is_type or box.kind == "gradients"):
            typed.add(box)
            box.results = []
            box.caption += [] if box.kind in ("chain", "gradients") else [[(only.label, TYPE)]]
        box.caption = box.caption if box.kind == "chain" else captions.packed(box.caption)
        box.is_slim = True
    return [edge._replace(signal=edge.signal._replace(label="")) if edge.source in typed else edge for edge in edges]


def _without_implied(edges: list[Edge]) -> list[Edge]:
    """Beside a data edge into a box of several nodes, a control edge would tell nothing more."""
    joined = {(edge.source, edge.target) for edge in edges if not edge.is_control and len(edge.target.ops) > 1}
    return [edge for edge in edges if not edge.is_control or (edge.source, edge.target) not in joined]
