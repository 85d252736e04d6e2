"""The simple statements: showing a value, `pass`, assignment, `print` and `assert`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import FailedAssert, TfshTypeError
from tfsh.graph.nodes import Variable
from tfsh.lang import operators
from tfsh.lang.calls import options_of
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.string_methods import join
from tfsh.lang.host.text import to_repr, to_str
from tfsh.lang.literals import items
from tfsh.lang.machine import UNBOUND
from tfsh.lang.names import bound_value, target
from tfsh.lang.runs import run_statement
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node, ungrouped

_LONGEST_VALUE_SHOWN = 200
_BUILDING = ("call", "list", "tuple", "comprehension")


def _show(scope: Scope, node: Node) -> Code:
    (child,) = node.children
    if child.type == "run" and not scope.in_def:
        return run_statement(scope, child)
    expression, context, echoes = scope.compile(child), scope.machine.context, not scope.in_def
    if child.text == "pass":  # Like a command's word, it is a name once it is bound.
        expression = _or_nothing(bound_value(scope, child.text))
    elif ungrouped(child).type in _BUILDING:
        expression = _watched(scope, child, expression)

    def code(frame: Frame) -> None:
        value = expression(frame)
        if value is not None and echoes:
            context.output.echo(value)

    return code


def _or_nothing(bound: Code) -> Code:
    return lambda frame: None if (value := bound(frame)) is UNBOUND else value


def _watched(scope: Scope, node: Node, expression: Code) -> Code:
    context, span = scope.machine.context, scope.span(node)

    def code(frame: Frame) -> Any:
        before = context.events.nodes_made
        value = expression(frame)
        if value is not None and context.events.nodes_made > before:
            context.events.discarded(value, before, span)
        return value

    return code


def _assign(scope: Scope, node: Node) -> Code:
    stores = [target(scope, child, names_nodes=True) for child in node.children[:-1]]
    expression = scope.compile(node.children[-1])

    def code(frame: Frame) -> None:
        value = expression(frame)
        for store in stores:
            store(frame, value)

    return code


def _augment(scope: Scope, node: Node) -> Code:
    left, symbol, right = ungrouped(node.children[0]), node.children[1].text, node.children[2]
    if left.type in ("tuple", "list"):
        raise scope.error(left, f"`{symbol}` changes one name at a time", "write a statement for each")
    store, operand = target(scope, left, names_nodes=True), scope.compile(right)
    combine = operators.binary(scope, symbol[:-1], left, right, in_place=True)

    def apply(old: Any, change: Any) -> Any:
        new = combine(old, change)
        if type(old) is Variable:
            scope.machine.context.events.augmented(old, new, scope.span(left), symbol, scope.span(right))
        return new

    if left.type == "NAME":
        current = scope.compile(left)
        return lambda frame: store(frame, apply(current(frame), operand(frame)))
    owner, index = map(scope.compile, left.children)
    get, span = operators.item_getter(scope, left), scope.span(left)

    def code(frame: Frame) -> None:
        container, key = owner(frame), index(frame)
        operators.set_item(span, container, key, apply(get(container, key), operand(frame)))

    return code


def _print(scope: Scope, node: Node) -> Code:
    named = [each for each in node.children if each.type in ("keyword", "double_star")]
    values, machine = items(scope, [each for each in node.children if each not in named]), scope.machine
    options = options_of(scope, named)

    def code(frame: Frame) -> None:
        texts = [*map(to_str, values(frame))]
        sep, end = _print_options(options(frame)) if named else (" ", "\n")
        text = join(sep, texts) if named else sep.join(texts)
        machine.context.output.print(text, end)
        if text or end:
            machine.line_is_open = not (end or text).endswith("\n")

    return code


def _print_options(options: dict[str, Any]) -> tuple[str, str]:
    for key, value in options.items():
        if key not in ("sep", "end", "flush"):
            advice = "it takes `sep=`, `end=` and `flush=`; `np.savetxt` writes a file"
            raise TfshTypeError("unknown-argument", f"`print` has no option `{key}`", help=advice)
        if key != "flush" and not isinstance(value, str | None):
            raise TfshTypeError("bad-argument", f"`{key}` is a string, not {describe(value)}", help=f'write {key}=""')
    sep, end = options.get("sep"), options.get("end")
    return " " if sep is None else sep, "\n" if end is None else end


def _assert(scope: Scope, node: Node) -> Code:
    claim, span = ungrouped(node.children[0]), scope.span(node.children[0])
    if claim.type == "tuple":
        raise scope.error(claim, "a tuple is always true", 'leave out the parentheses: assert a > 0, "message"')
    message = scope.compile(node.children[1]) if len(node.children) > 1 else None
    decide = operators.truth(scope, claim, "assert")
    # The two sides of a comparison are worked out here, so that a failure can show them.
    compared = claim.children[::2] if claim.type == "comparison" and len(claim.children) == 3 else ()
    sides = items(scope, compared or [claim])
    compare = operators.binary(scope, claim.children[1].text, *compared) if compared else None

    def code(frame: Frame) -> None:
        values = sides(frame)
        value = compare(*values) if compare else values[0]
        if (value.size and value.all()) if isinstance(value, np.ndarray) else decide(value):
            return
        text = to_str(message(frame)) if message else f"`{span.text}` does not hold"
        error = FailedAssert("assert-failed", text, span=span, help=_assert_advice(claim, values))
        for side, each in zip(compared or [claim], values, strict=True):
            if (shown := " ".join(to_repr(each).split())[:_LONGEST_VALUE_SHOWN]) != scope.span(side).text:
                error.at(scope.span(side), f"this is {shown}")
        raise error

    return code


def _assert_advice(claim: Node, values: list[Any]) -> str:
    has_floats = any(isinstance(v, float | np.generic | np.ndarray) and np.asarray(v).dtype.kind == "f" for v in values)
    if has_floats and len(values) == 2 and claim.children[1].text == "==":
        return "floats are rounded, so compare them with assert_close(got, want)"
    return "print the values on the line before, to see where they part from what you expect"


RULES: dict[str, Rule] = {"show": _show, "assign": _assign, "augment": _augment, "print": _print, "assert": _assert}
