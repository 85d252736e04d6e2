"""The statements of an exported program that build the graph: one for each node, or for each idiom."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping

from tfsh.errors import TfshError
from tfsh.formats.python import functions, idioms, spelling
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node, Operation, Tensor, stored_by
from tfsh.graph.walks import in_order

_LONGEST_NAME = 28


class Body:
    """`lines` is the result. `spelled` has the Python expression for each node that a later line may use."""

    def __init__(self, graph: Graph, named: Mapping[Node, str], names: spelling.PythonNames) -> None:
        self.lines: list[str] = []
        self.spelled: dict[Node, str] = {}
        self.helpers: set[str] = set()
        self.seed = idioms.usable_seed(graph.seed)
        self._named, self._names = named, names
        self._has_control_flow = any(op.op_def.role == "switch" for op in graph.operations)
        self._awaited = {other for op in graph.operations for other in op.control_inputs}
        self._spellings = Counter(op.name.lower() for op in graph.operations)
        self._last_comment = ""
        self.idioms: dict[Operation, idioms.Idiom] = {}
        self._owner: dict[Operation, Operation] = {}  # the node whose statement builds this one too
        self._inline: dict[Tensor, str] = {}
        for op in graph.operations:
            self._find_parts(op)
        heads = [op for op in graph.operations if op not in self._owner]
        for op in in_order(heads, self._before):
            self._add_statement(op)
        for op in heads:
            self._close_loop(op)

    # Which nodes share a statement

    def _find_parts(self, op: Operation) -> None:
        variable = stored_by(op)
        idiom = idioms.variable_idiom(variable) if variable else idioms.idiom_ending_at(op, self.seed)
        if idiom and (variable or not any(map(self._is_wanted, idiom.parts))):
            self.idioms[op] = idiom
            self._owner.update(dict.fromkeys(idiom.parts, op))
            arguments = list(idiom.arguments.items())
        elif self._function(op):
            names = (argument.name for argument in op.op_def.input_arguments(op.attrs))
            arguments = list(zip(names, op.inputs, strict=True))
        else:
            return
        for name, tensor in arguments:
            source, users = tensor.op, {self._owner.get(user, user) for user in tensor.users[:4]}
            if source.op_def.role != "constant" or source.name != f"{op.name}/{name}" or self._is_wanted(source):
                continue
            alone = users == {op} and len(tensor.users) <= 1 + (name == "min")
            alike = source.device == op.device and not source.control_inputs and not op.control_inputs
            if alone and alike and (value := spelling.inline(source.attrs["value"])):
                self._inline[tensor], self._owner[source] = value, op

    def _is_wanted(self, op: Operation) -> bool:
        """Whether the node needs a statement of its own."""
        return op in self._awaited or self._clashes(op) or any(each in self._named for each in (op, *op.outputs))

    def _clashes(self, op: Operation) -> bool:
        """TensorFlow changes a name that differs from another only in case, unless a slash ends it."""
        return self._spellings[op.name.lower()] > 1

    def _function(self, op: Operation) -> functions.PublicFunction | None:
        return None if op.op_def.is_foreign else functions.public_function(op, self._has_control_flow)

    def _before(self, op: Operation) -> list[Operation]:
        inputs = self.idioms[op].arguments.values() if op in self.idioms else op.inputs
        needed = [*(tensor.op for tensor in inputs if not _is_back_edge(op, tensor)), *op.control_inputs]
        return [self._owner.get(other, other) for other in needed if self._owner.get(other) is not op]

    # Statements

    def _add_statement(self, op: Operation) -> None:
        function, arguments, ending = self._call(op)
        blocks = [f"tf.device({spelling.text(op.device)})"] if op.device else []
        if op.control_inputs:
            awaited = (self._awaited_as(other) for other in op.control_inputs)
            blocks.append(spelling.call("tf.control_dependencies", [spelling.listing(awaited)], 6))
        target = self._bind(op)
        statement = f"{target} = {spelling.call(function, arguments, len(target + ending) + 7)}{ending}"
        self._add_comment(op)
        self.lines.append(f"with {', '.join(blocks)}:\n{textwrap.indent(statement, '    ')}" if blocks else statement)
        self.lines += [f"{self.spelled[each]}.set_shape({spelling.attr(each.shape)})" for each in _refined(op)]

    def _add_comment(self, op: Operation) -> None:
        source = op.site.line_text if op.site else ""
        if source != self._last_comment:
            self._last_comment = source
            self.lines += ["", spelling.comment(source)] if source else [""]

    def _call(self, op: Operation) -> tuple[str, list[str], str]:
        """The function, its arguments, and what follows the call."""
        name = spelling.text(op.name + "/" * self._clashes(op))
        if idiom := self.idioms.get(op):
            given = [*map(self._input, idiom.arguments.values()), *idiom.options]
            return idiom.function, [name, *given] if idiom.name_first else [*given, f"name={name}"], ""
        if op.op_def.role == "constant":
            return "tf.constant", [*spelling.constant_arguments(op.attrs["value"]), f"name={name}"], ""
        if function := self._function(op):
            inputs = [self._input(tensor) for tensor in op.inputs]
            return f"tf.{function.path}", [*functions.arguments_of(function, op, inputs), f"name={name}"], ""
        self.helpers.add("node")
        entering = next((tensor for tensor in op.inputs if not _is_back_edge(op, tensor)), None)
        inputs = [
            self._input(entering if entering is not None and _is_back_edge(op, each) else each) for each in op.inputs
        ]
        attrs = [
            spelling.keyword_argument(key, spelling.attr(value, for_raw_node=True))
            for key, value in op.attrs.items()
            if key != "_class" and not (key in op.op_def.defaults and value is op.op_def.defaults[key])
        ]
        ending = "" if op.op_def.is_foreign or not op.outputs else ".outputs" + "[0]" * op.op_def.has_one_output
        return "node", [spelling.text(op.type), spelling.listing(inputs), name, *attrs], ending

    def _awaited_as(self, op: Operation) -> str:
        """A tensor is shorter to write than its operation, but a variable would stand for its ``read`` node."""
        return self.spelled[op] if op.op_def.role == "variable" else self.spelled[op].removesuffix(".op")

    def _input(self, tensor: Tensor) -> str:
        spelled = self._inline.get(tensor) or self.spelled[tensor]
        if spelled.startswith("ref("):
            self.helpers.add("ref")
        return spelled

    def _bind(self, op: Operation) -> str:
        """Choose the Python names of what the node gives, and return the left side of its statement."""
        spelled, variable = self.spelled, op.outputs[0].variable if op.outputs else None
        if variable and variable.op is op and variable.initializer and op in self.idioms:
            name = spelled[variable] = spelled[variable.read] = self._name(variable, op)
            spelled[variable.ref], spelled[op] = f"ref({name})", f"{name}.op"
            spelled[variable.read.op], spelled[variable.initializer] = f"{name}.value().op", f"{name}.initializer"
            spelled[variable.initializer.outputs[0]] = f"{name}.initializer.outputs[0]"
            return name
        if op.op_def.is_foreign or not op.outputs:
            name = spelled[op] = self._name(op, op)
            spelled.update((tensor, f"{name}.outputs[{tensor.value_index}]") for tensor in op.outputs)
            return name
        spelled.update((tensor, self._name(tensor, op)) for tensor in op.outputs)
        spelled[op] = f"{spelled[op.outputs[0]]}.op"
        if variable and variable.op is op:
            spelled[variable] = spelled[variable.ref]
        names = ", ".join(spelled[tensor] for tensor in op.outputs)
        return names if op.op_def.has_one_output or len(op.outputs) > 1 else f"[{names}]"

    def _name(self, node: Node, op: Operation) -> str:
        """The student's name, or else one from the end of the node's own."""
        if self._named.get(node):
            return self._named[node]
        parts = op.name.split("/")[-2:]
        if isinstance(node, Tensor) and len(op.outputs) == len(op.op_def.outputs) > 1:
            parts = [parts[-1], op.op_def.outputs[node.value_index].name]
        return self._names.take("_".join(parts) if sum(map(len, parts)) < _LONGEST_NAME else parts[-1])

    def _close_loop(self, op: Operation) -> None:
        for index, tensor in enumerate(op.inputs):
            if _is_back_edge(op, tensor):
                line = f"{self.spelled[op]}._update_input({index}, {self.spelled[tensor]})"
                self.lines.append(f"{line}  # the edge back to the top of the loop")


def _refined(op: Operation) -> list[Tensor]:
    """The outputs of which more is known than the op's rule gives, through `set_shape` or as loop variables."""
    try:
        shapes = op.op_def.output_shapes(op)
    except TfshError:  # An input has been refined since, into something that only a run will refuse.
        return []
    return [
        each for each, shape in zip(op.outputs, shapes, strict=False) if shape.merge(each.shape) not in (None, shape)
    ]


def _is_back_edge(op: Operation, tensor: Tensor) -> bool:
    return op.kind.role == "merge" and tensor.op.kind.role == "next"
