"""What a running program holds: the shell's names, the library, and the commands."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

from tfsh.catalog import Command
from tfsh.errors import Source, Span
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.lang.library import Library
from tfsh.runtime.context import Context

UNBOUND: Any = object()
NODES = (Tensor, Variable, Operation)


class StatementListener:
    """Hears of the statements that may not do what they seem to. `tfsh.advice` has the one that warns."""

    def discarded(self, value: object, changes_before: int, span: Span) -> None:
        """A call has added to the journal, which held `changes_before` changes, and nothing keeps its result."""

    def augmented(self, variable: Variable, result: Tensor, left: Span, symbol: str, right: Span) -> None:
        """The left side of `+=` or the like held a variable, and is about to hold `result`."""

    def block_ends(self, manager: object, nodes_before: int, head: Span, block: Span) -> None:
        """A `with` block is about to be left. The default graph had `nodes_before` nodes at its start."""


class _NamedLocally(set[object]):
    """The nodes of a graph whose alias is a local name."""


class Machine:
    def __init__(self, context: Context, commands: Mapping[str, Command], workspace: object) -> None:
        self.context = context
        self.commands = commands
        self.workspace = workspace  # only handed on, to commands
        self.listener = StatementListener()
        self.library = Library()
        self.names: dict[str, Any] = {}
        self.earlier: dict[str, Any] = {}  # what the names bound by the statement under way held before it
        self.failed_inputs: deque[Source] = deque(maxlen=10)  # to say why a name in them is not bound
        self.lost_tensors: dict[str, tuple[Tensor, Span]] = {}  # names that held a tensor, and where they ceased to
        self.call_depth = 0
        self.in_loop = False
        self.line_is_open = False  # whether the last `print` left its line unfinished

    def bind(self, name: str, value: Any, span: Span | None = None) -> None:
        before = self.names.get(name, UNBOUND)
        self.earlier.setdefault(name, before)
        self.names[name] = value
        if type(before) in NODES and before.alias == name:
            before.graph.journal.set_attribute(before, "superseded", True)
        if type(value) in NODES and value.superseded and value.alias == name:
            value.graph.journal.set_attribute(value, "superseded", False)
        if type(before) is Tensor and type(value) is not Tensor and span:
            self.lost_tensors[name] = (before, span)

    def give_alias(self, node: Tensor | Variable | Operation, name: str, *, is_global: bool) -> None:
        """Let messages and views call a node by a shell name: its first global one, else its first local one."""
        named_locally = node.graph.store(_NamedLocally)
        if name == "_" or (node.alias and not (is_global and node in named_locally)):
            return
        node.graph.journal.set_attribute(node, "alias", name)
        if is_global:
            named_locally.discard(node)
        else:
            named_locally.add(node)
