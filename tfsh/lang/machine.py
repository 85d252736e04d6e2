"""What a running program holds: the shell's names, the library, and the commands."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import Any

from tfsh.catalog import Command
from tfsh.errors import Source, Span
from tfsh.graph import aliases
from tfsh.graph.aliases import NODES as NODES
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.lang.library import Library
from tfsh.runtime.context import Context

UNBOUND: Any = object()


class Machine:
    def __init__(self, context: Context, commands: Mapping[str, Command], workspace: object) -> None:
        self.context = context
        self.commands = commands
        self.workspace = workspace  # only handed on, to commands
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
        if type(before) in NODES or type(value) in NODES:  # A training loop binds host values, and must be quick.
            aliases.rebind(name, before, value)
            if type(before) is Tensor and type(value) is not Tensor and span:
                self.lost_tensors[name] = (before, span)

    def give_alias(self, node: Tensor | Variable | Operation, name: str, *, is_global: bool) -> None:
        aliases.give_alias(node, name, is_global=is_global)
