"""From a program's text to statements that are ready to run."""

from __future__ import annotations

from typing import NamedTuple

from tfsh.errors import Source, Span
from tfsh.lang import (
    attributes,
    blocks,
    calls,
    command_calls,
    forms,
    handlers,
    imports,
    literals,
    names,
    operators,
    runs,
    statements,
)
from tfsh.lang.machine import Machine
from tfsh.lang.scope import Code, Rule, Scope
from tfsh.lang.syntax.parser import parse
from tfsh.memory import uncollected

# For each rule of the grammar, the function that compiles it.
_RULES: dict[str, Rule] = {
    "NAME": names.name,
    **literals.RULES,
    **operators.RULES,
    **attributes.RULES,
    **calls.RULES,
    **forms.RULES,
    **runs.RULES,
    **statements.RULES,
    **blocks.RULES,
    **handlers.RULES,
    **imports.RULES,
    **command_calls.RULES,
}


class Statement(NamedTuple):
    span: Span
    code: Code


def compile_program(machine: Machine, source: Source) -> list[Statement]:
    """Every syntax error is raised here, before anything has run."""
    scope = Scope(machine, source, _RULES)
    with uncollected():
        return [Statement(scope.span(node), scope.compile(node)) for node in parse(source, machine.commands).children]
