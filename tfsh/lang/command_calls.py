"""Statements that call a shell command. The commands themselves are in `tfsh.commands`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from tfsh import limits
from tfsh.errors import TfshError, TfshNameError
from tfsh.graph.arguments import check_call, check_switches, signature_of
from tfsh.lang.blame import blame, blame_call
from tfsh.lang.calls import options_of
from tfsh.lang.literals import fixed
from tfsh.lang.machine import UNBOUND
from tfsh.lang.names import bound_value
from tfsh.lang.runs import with_request
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node

# `init = global_variables_initializer()` is in every TensorFlow program, and `init` must still work after it.
_NEVER_A_NAME = "init"


def _command(scope: Scope, node: Node) -> Code:
    word, *rest = node.children
    code = _with_run(scope, node) if word.type == "RUN_COMMAND" else _with_values(scope, node)
    if rest or word.text == _NEVER_A_NAME:
        return code
    bound, context = bound_value(scope, word.text), scope.machine.context

    def name_or_command(frame: Frame) -> None:
        value = bound(frame)
        if value is UNBOUND:
            code(frame)
        elif value is not None and not scope.in_def:
            context.output.echo(value)

    return name_or_command


def _options(scope: Scope, pairs: Sequence[Node]) -> Callable[[Frame], dict[str, Any]]:
    for pair in pairs:
        if pair.children[0].type != "NAME":
            raise scope.error(pair.children[0], "an option's name is a plain word", 'write it as in file="g.svg"')
    return options_of(scope, pairs)


def _with_run(scope: Scope, node: Node) -> Code:
    word, named = node.children[0].text, _options(scope, node.items("run_options"))
    options: dict[str, Any] = {}
    perform = with_request(scope, node, lambda request: _perform(scope, word, [request], options))

    def code(frame: Frame) -> None:
        nonlocal options
        options = named(frame)
        perform(frame)

    return code


def _with_values(scope: Scope, node: Node) -> Code:
    word, *rest = node.children
    pairs = [each for each in rest if each.type in ("pair", "option")]
    written = [each for each in rest if each not in pairs]
    operands = [fixed(each.text) if each.type == "WORD" else _operand(scope, word.text, each) for each in written]
    named, span = _options(scope, pairs), scope.span(node)
    spelled = [scope.span(each).text for each in written]

    def code(frame: Frame) -> None:
        values, options = [operand(frame) for operand in operands], named(frame)
        scope.machine.context.site = span
        try:
            _perform(scope, word.text, values, options, spelled)
        except TfshError as error:
            blame_call(error, span, zip(written, values, strict=True))
            raise

    return code


def _operand(scope: Scope, word: str, node: Node) -> Code:
    value, span = scope.compile(node), scope.span(node)
    is_topic = scope.machine.commands[word].takes == "topic" and re.fullmatch("[a-z]+(-[a-z]+)*", span.text)
    parts = [bound_value(scope, part) for part in span.text.split("-")] if is_topic else []

    def code(frame: Frame) -> Any:
        if any(part(frame) is UNBOUND for part in parts):
            return span.text
        try:
            return value(frame)
        except TfshError as error:
            if isinstance(error, TfshNameError) or error.name in ("unknown-attribute", "not-in-tfsh"):
                from tfsh.lang.hints.names import suggest_quotes

                suggest_quotes(error, scope.machine.commands[word], span)
            blame(error, span)
            raise

    return code


def _perform(scope: Scope, word: str, values: list[Any], options: dict[str, Any], spelled: Sequence[str] = ()) -> None:
    machine = scope.machine
    command = machine.commands[word]
    if signature := signature_of(command.call, hidden=1):
        usage = f"`help {word}` shows how it is used"
        if command.takes == "run":
            usage = f"values for placeholders come after the word `feed`; {usage}"
        if word == "init" and spelled:
            initializers = ", ".join(f"{each}.initializer" for each in spelled)
            usage = f"it acts on every variable; for some alone, write: run {initializers}"
        check_call(word, signature, values, options, usage)
    parameters = inspect.signature(command.call).parameters
    check_switches(parameters, options)
    if "spelled" in parameters:
        options["spelled"] = list(spelled)
    limits.check_nesting([values, options])
    view = command.call(machine.workspace, *values, **options)
    if view is not None:
        machine.context.output.show(view)


RULES: dict[str, Rule] = {"command": _command}
