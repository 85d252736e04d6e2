"""The statements that hold blocks, and those that leave one.

A statement's closure returns None to go on, BREAK or CONTINUE, or a tuple that holds a function's result.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from typing import Any

from tfsh.errors import TfshError, TfshTypeError
from tfsh.lang.blame import blame
from tfsh.lang.calls import function_maker, parameter_names
from tfsh.lang.host.kinds import describe
from tfsh.lang.literals import fixed, turns
from tfsh.lang.names import target
from tfsh.lang.operators import condition
from tfsh.lang.scope import Code, Frame, Rule, Scope, names_bound_in
from tfsh.lang.syntax.tree import Node

BREAK = "break"
CONTINUE = "continue"


def _block(scope: Scope, node: Node) -> Code:
    steps = [(scope.compile(child), child) for child in node.children]

    def code(frame: Frame) -> Any:
        for statement, child in steps:
            try:
                if (leaving := statement(frame)) is not None:
                    return leaving
            except TfshError as error:
                blame(error, scope.span(child))
                raise
        return None

    return code


def _if(scope: Scope, node: Node) -> Code:
    parts = node.children
    pairs = zip(parts[::2], parts[1::2], strict=False)
    branches = [(condition(scope, test, "if"), scope.compile(block)) for test, block in pairs]
    otherwise = scope.compile(parts[-1]) if len(parts) % 2 else fixed(None)

    def code(frame: Frame) -> Any:
        for holds, block in branches:
            if holds(frame):
                return block(frame)
        return otherwise(frame)

    return code


def _loop(scope: Scope, block: Node, each: Callable[[Frame], Iterable[Any]], begin: Callable[..., Any]) -> Code:
    """`begin(frame, turn)` starts a turn, and ends the loop by returning False."""
    outer, scope.in_loop = scope.in_loop, True
    body, machine = scope.compile(block), scope.machine
    scope.in_loop = outer

    def code(frame: Frame) -> Any:
        every, is_inner = each(frame), machine.in_loop
        iterator = iter(every if is_inner else machine.context.output.track(every))
        machine.in_loop = True
        try:
            for turn in iterator:
                if begin(frame, turn) is False:
                    break
                if (leaving := body(frame)) is not None and leaving is not CONTINUE:
                    return None if leaving is BREAK else leaving
        finally:
            machine.in_loop = is_inner
            del iterator  # An error's traceback must not keep a progress bar alive.
        return None

    return code


def _for(scope: Scope, node: Node) -> Code:
    names, iterable, block = node.children
    return _loop(scope, block, turns(scope, iterable), target(scope, names))


def _while(scope: Scope, node: Node) -> Code:
    holds = condition(scope, node.children[0], "while")
    return _loop(scope, node.children[1], lambda frame: itertools.count(), lambda frame, turn: holds(frame))


def _jump(scope: Scope, node: Node) -> Code:
    if not scope.in_loop:
        raise scope.error(node, f"`{node.type}` is not inside a loop", "use it in the block of a `for` or a `while`")
    return fixed(BREAK if node.type == "break" else CONTINUE)


def _with(scope: Scope, node: Node) -> Code:
    code = scope.compile(node.children[-1])
    for entered in reversed(node.all("scope")):
        code = _entering(scope, entered, code)
    return code


def _entering(scope: Scope, node: Node, body: Code) -> Code:
    expression, span = scope.compile(node.children[0]), scope.span(node.children[0])
    store = target(scope, node.children[1]) if len(node.children) > 1 else None

    def code(frame: Frame) -> Any:
        manager = expression(frame)
        if not hasattr(manager, "__enter__"):
            advice = 'use device("/cpu:0"), name_scope("a"), variable_scope("a"), g.as_default() or Session()'
            raise TfshTypeError("bad-argument", f"`with` cannot enter {describe(manager)}", span=span, help=advice)
        with manager as value:
            if store:
                store(frame, value)
            return body(frame)

    return code


def _def(scope: Scope, node: Node) -> Code:
    name, block = node.children[0], node.children[-1]
    statements = scope.inner([*parameter_names(node), *names_bound_in(block)]).compile(block)

    def body(frame: Frame) -> Any:
        leaving = statements(frame)
        return leaving and leaving[0]

    make, store = function_maker(scope, node, name.text, body), target(scope, name)
    return lambda frame: store(frame, make(frame))


def _return(scope: Scope, node: Node) -> Code:
    if not scope.in_def:
        raise scope.error(node, "`return` is not inside a `def`", "to stop a program early, use `quit`")
    value = scope.compile(node.children[0]) if node.children else fixed(None)
    return lambda frame: (value(frame),)


RULES: dict[str, Rule] = {
    "block": _block,
    "if": _if,
    "for": _for,
    "while": _while,
    "break": _jump,
    "continue": _jump,
    "with": _with,
    "def": _def,
    "return": _return,
}
