"""What surrounds the cursor: the statement so far, the call that is open, and the value that a dotted name means.

Nothing here runs any of the text, so looking never adds a node or changes a value.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfsh.catalog import Command
from tfsh.errors import Source, Span, TfshError
from tfsh.graph.arguments import signature_of
from tfsh.lang.attributes import attribute_names, get_attribute
from tfsh.lang.library import MISSING
from tfsh.lang.syntax.layout import STATEMENT_ENDS, LaidOutTokens
from tfsh.lang.syntax.tree import Node
from tfsh.lang.syntax.words import brackets_opened
from tfsh.workspace import Workspace

_NOWHERE = Span(Source(""), 0, 0)


class OpenCall(NamedTuple):
    """A call or a command that the cursor is inside."""

    name: str
    signature: inspect.Signature
    position: int  # of the argument at the cursor
    keyword: str  # its name, if it is given by name
    given: frozenset[str]  # the names given so far
    command: Command | None = None


def statement_so_far(workspace: Workspace, text: str) -> list[Node]:
    """The tokens of the last statement of the text."""
    laid_out = LaidOutTokens(text, workspace.commands).written
    ends = [index for index, token in enumerate(laid_out) if token.type in STATEMENT_ENDS]
    return laid_out[ends[-1] + 1 :] if ends else laid_out


def open_brackets(statement: Sequence[Node]) -> list[int]:
    """The places of the brackets that are still open, the innermost last."""
    places = []
    for index, token in enumerate(statement):
        if token.text in ("(", "[", "{"):
            places.append(index)
        elif token.text in (")", "]", "}"):
            del places[-1:]
    return places


def value_before(workspace: Workspace, before: Sequence[Node], *, called: bool = False) -> Any:
    """What the tokens end in, such as ``np.random`` or ``y.op.inputs[0]``. MISSING if only a run could tell."""
    steps: list[Node] = []
    end = len(before)
    while end >= 3:
        if before[end - 2].text == ".":
            steps.insert(0, before[end - 1])
            end -= 2
        elif end >= 4 and (before[end - 3].text, before[end - 1].text) == ("[", "]"):
            if before[end - 2].type not in ("NUMBER", "STRING"):
                return MISSING
            steps.insert(0, before[end - 2])
            end -= 3
        else:
            break
    if not end or not before[end - 1].text.isidentifier():
        return MISSING
    name = before[end - 1].text
    offered = workspace.machine.library.get(name)
    value = _follow(workspace, workspace.names.get(name, MISSING), steps)
    if value is MISSING or name in ("tf", "np") or (called and not callable(value)):
        return _follow(workspace, offered, steps)
    return value


def _follow(workspace: Workspace, value: Any, steps: Sequence[Node]) -> Any:
    with contextlib.suppress(TfshError, LookupError, TypeError, ValueError, SyntaxError):
        for step in steps:
            if step.type in ("NUMBER", "STRING") and isinstance(value, list | tuple | dict):
                value = value[ast.literal_eval(step.text)]
            elif step.text in attribute_names(value):
                value = get_attribute(workspace.machine, value, step.text, _NOWHERE)
            else:
                return MISSING
        return value
    return MISSING


def open_call(workspace: Workspace, statement: Sequence[Node]) -> OpenCall | None:
    """The innermost call that is open, or else the statement's command."""
    for place in reversed(open_brackets(statement)):
        if statement[place].text == "(" and place:
            function = value_before(workspace, statement[:place], called=True)
            if callable(function) and (signature := getattr(function, "signature", None) or signature_of(function)):
                return OpenCall(statement[place - 1].text, signature, *_arguments(statement[place + 1 :]))
    if statement and statement[0].type.endswith("COMMAND"):
        command = workspace.commands[statement[0].text]
        if signature := signature_of(command.call, hidden=1):
            return OpenCall(statement[0].text, signature, *_arguments(statement[1:]), command)
    return None


def _arguments(inside: Sequence[Node]) -> tuple[int, str, frozenset[str]]:
    position, keyword, given, depth = 0, "", set(), 0
    for index, token in enumerate(inside):
        depth += brackets_opened(token)
        if not depth and token.text == ",":
            position, keyword = position + 1, ""
        elif not depth and token.text == "=" and index:
            keyword = inside[index - 1].text
            given.add(keyword)
    return position, keyword, frozenset(given)
