"""Add the nodes of a GraphDef to a graph: all of them, or after an error none."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tfsh.errors import LimitError, TfshError, TfshRuntimeError, TfshValueError
from tfsh.formats.attr_values import Message
from tfsh.formats.graphdef.foreign import stand_in
from tfsh.formats.graphdef.library import UnreadFunctions
from tfsh.formats.graphdef.nodes import FileNode
from tfsh.formats.graphdef.variables import adopt_variables
from tfsh.graph.dtypes import DType
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.graph.walks import in_order

_COLOCATED = "loc:@"


def import_graph_def(
    g: Graph, message: Message, file: str, scope: str = "", *, finds_variables: bool = True
) -> dict[str, str]:
    """Gives the names that were in use already, with what those nodes are called now. `file` is for messages."""
    with g.journal.shared.all_or_nothing(), g.control_dependencies(None), g.colocate_with(None, ignore_existing=True):
        return _Import(g, file).add_all(message, scope, finds_variables)


class _Import:
    def __init__(self, g: Graph, file: str) -> None:
        self.g = g
        self.file = file
        self.nodes: dict[str, FileNode] = {}
        self.names: dict[str, str] = {}  # from the file's name to the graph's
        self.made: dict[str, Operation] = {}
        self.used: dict[str, dict[int, DType | None]] = {}  # the outputs that are taken from each foreign node

    def add_all(self, message: Message, scope: str, finds_variables: bool) -> dict[str, str]:
        self._read(message)
        prefix = self.g.scope_name(scope)
        self._choose_names(prefix)
        self._separate_frames(prefix)
        for node in self._ordered():
            with self._blaming(node.name, node.type):
                self.made[node.name] = self._add(node)
        for node in self.nodes.values():
            if self._loops_back(node):
                with self._blaming(node.name, node.type):
                    self._close_loop(node)
        if finds_variables:  # A .meta file says which they are.
            adopt_variables(self.g, list(self.made.values()))
        self.g.store(UnreadFunctions).update(filter(None, (each.signature.name for each in message.library.function)))
        return {old: new for old, new in self.names.items() if new != prefix + old}

    def _read(self, message: Message) -> None:
        for proto in message.node:
            with self._blaming(proto.name, proto.op):
                if proto.name in self.nodes:
                    raise ValueError("another node has the same name")
                self.nodes[proto.name] = FileNode(proto, message.versions.producer)
        for node in self.nodes.values():
            for name in (*(name for name, _ in node.inputs), *node.controls):
                if name not in self.nodes:
                    raise self._fault(node.name, node.type, f"it needs {name!r:.80}, which is not in the file")
            self._note_uses(node)

    def _note_uses(self, node: FileNode) -> None:
        for place, (name, index) in enumerate(node.inputs):
            if self.nodes[name].op_def is None:
                used = self.used.setdefault(name, {})
                wanted = next(iter(node.wanted_dtypes()[place : place + 1]), None)
                if wanted and wanted.is_ref:
                    used[index] = wanted
                else:
                    used[index] = used.get(index) or wanted

    def _choose_names(self, prefix: str) -> None:
        g = self.g
        self.names = {name: prefix + name for name in self.nodes}
        for name in self.names.values():
            g.names.reserve(name)
        for name, wanted in self.names.items():
            if wanted in g.by_name:
                self.names[name] = g.names.take(wanted)

    def _separate_frames(self, prefix: str) -> None:
        """A loop is known by its frame's name, so no loop of the file may share one with a loop of the graph."""
        enters = [node for node in self.nodes.values() if node.op_def and node.op_def.role == "enter"]
        taken = {op.attrs["frame_name"] for op in self.g.operations if op.op_def.role == "enter"} if enters else set()
        wanted = {prefix + node.attrs.get("frame_name", "") for node in enters}
        suffix = ""
        while any(name + suffix in taken for name in wanted):
            suffix += "_1"
        for node in enters:
            if "frame_name" in node.attrs:
                node.attrs["frame_name"] = prefix + node.attrs["frame_name"] + suffix

    def _is_back_edge(self, node: FileNode, source: str) -> bool:
        return node.type in ("Merge", "RefMerge") and self.nodes[source].type in ("NextIteration", "RefNextIteration")

    def _loops_back(self, node: FileNode) -> bool:
        return any(self._is_back_edge(node, name) for name, _ in node.inputs)

    def _before(self, node: FileNode) -> list[FileNode]:
        names = [name for name, _ in node.inputs if not self._is_back_edge(node, name)]
        return [self.nodes[name] for name in names + node.controls]

    def _ordered(self) -> list[FileNode]:
        ordered = in_order(list(self.nodes.values()), self._before)
        if len(ordered) == len(self.nodes):
            return ordered
        # Every node that was left out waits for another such, so following them must come round.
        placed = set(ordered)
        node, seen = next(node for node in self.nodes.values() if node not in placed), set()
        while node not in seen:
            seen.add(node)
            node = next(other for other in self._before(node) if other not in placed)
        raise self._fault(node.name, node.type, "it needs its own output, in a cycle that is no while_loop")

    def _tensor(self, name: str, index: int) -> Tensor:
        outputs = self.made[name].outputs
        if index >= len(outputs):
            raise ValueError(f"it takes output {index} of {name!r}, which has {len(outputs)}")
        return outputs[index]

    def _add(self, node: FileNode) -> Operation:
        inputs = [self._tensor(*edge) for edge in node.inputs if not self._is_back_edge(node, edge[0])]
        shapes = None
        if len(inputs) < len(node.inputs):
            if not inputs:
                raise ValueError("nothing enters its loop")
            # The value that enters stands in until the back edge is there, which may bring another shape.
            forward = iter(inputs)
            inputs = [inputs[0] if self._is_back_edge(node, name) else next(forward) for name, _ in node.inputs]
            shapes = [UNKNOWN, SCALAR] if node.op_def else None
        if node.op_def:
            node.check_inputs(node.op_def, inputs)
        stated = node.attrs.pop("_output_shapes", ())
        op_def = node.op_def or stand_in(node, inputs, self.used.get(node.name, {}))
        with self.g.device(node.device) if node.device else contextlib.nullcontext():
            op = self.g.create_op(op_def, inputs, self._attrs(node), self.names[node.name] + "/", shapes)
        op.call = None  # Views fold the nodes of one call, and these are a whole model.
        op.control_inputs = tuple(self.made[name] for name in node.controls)
        for tensor, shape in zip(op.outputs, stated if isinstance(stated, tuple) else (), strict=False):
            if isinstance(shape, Shape) and (merged := tensor.shape.merge(shape)) is not None:
                tensor.shape = merged
        return op

    def _attrs(self, node: FileNode) -> dict[str, Any]:
        groups = node.attrs.pop("_class", ())
        names = [str(group).removeprefix(_COLOCATED) for group in (groups if isinstance(groups, tuple) else ())]
        # Tools that prune a graph leave behind mentions of the nodes that they removed.
        if kept := tuple(_COLOCATED + self.names[name] for name in names if name in self.names):
            node.attrs["_class"] = kept
        return node.attrs

    def _close_loop(self, node: FileNode) -> None:
        op = self.made[node.name]
        for place, edge in enumerate(node.inputs):
            if self._is_back_edge(node, edge[0]):
                op.replace_input(place, self._tensor(*edge))
        if node.op_def:
            node.check_inputs(node.op_def, op.inputs)

    @contextlib.contextmanager
    def _blaming(self, name: str, op_type: str) -> Iterator[None]:
        try:
            yield
        except (LimitError, TfshRuntimeError):
            raise
        except (TfshError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            # Shape rules count on the checks of the functions that build their nodes, which a file has not passed.
            raise self._fault(name, op_type, str(error)) from None

    def _fault(self, name: str, op_type: str, reason: str) -> TfshError:
        return TfshValueError(
            "bad-file",
            f"{self.file} is not a sound graph. At the node {name!r:.80}, of type {op_type!r:.40}: {reason}",
            help="the file may be cut off or edited: export it again from the program that made it",
        )
