"""Operators. On host values they compute at once; with a tensor or variable on either side they add a node."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import Replace, Span, TfshError, TfshTypeError
from tfsh.graph.nodes import Tensor, Variable
from tfsh.lang.blame import blame, mentions
from tfsh.lang.host import indexing
from tfsh.lang.host import operators as host
from tfsh.lang.host.errors import from_python
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node
from tfsh.ops.core.conversion import spelling
from tfsh.ops.math import operators as nodes

Binary = Callable[[Any, Any], Any]

_SYMBOLIC = frozenset((Tensor, Variable))
_HOST_ONLY = {"is": operator.is_, "is not": operator.is_not, "in": host.BINARY["in"], "not in": host.BINARY["not in"]}
_IN_THE_GRAPH = {
    "and": "in the graph, write `(a > 0) & (b > 0)`",
    "or": "in the graph, write `(a > 0) | (b > 0)`",
    "not": "in the graph, write `~{0}`",
    "a < b < c": "in the graph, write `(a < b) & (b < c)`",
    "while": "run it on each turn, `while (run {0}) {{ ... }}`, or loop inside the graph with `while_loop`",
    "assert": "run it first: `assert (run {0})`",
    "if": "let the graph choose, with `cond({0}, lambda: a, lambda: b)` or `where`; or run it first: `if (run {0})`",
}


def binary(scope: Scope, symbol: str, left: Node, right: Node, *, in_place: bool = False) -> Binary:
    """The function that applies one operator of the program to the values of `left` and `right`."""
    span = Span(scope.source, left.start, right.end)
    on_host = host.IN_PLACE[symbol] if in_place else _HOST_ONLY.get(symbol) or host.BINARY[symbol]
    builds, context = symbol not in _HOST_ONLY, scope.machine.context

    def apply(a: Any, b: Any) -> Any:
        if (type(a) in _SYMBOLIC or type(b) in _SYMBOLIC) and builds and not _stays_on_host(symbol, a, b):
            context.site, context.operands = span, (mentions, scope.source, ((left, a), (right, b)))
            try:
                if type(a) is not type(b):
                    limits.check_nesting(b if type(a) in _SYMBOLIC else a)
                return nodes.binary(symbol, a, b)
            except TfshError as error:
                blame(error, span, [(left, a), (right, b)])
                raise
            finally:
                context.operands = ()
        try:
            return on_host(a, b)
        except Exception as exception:
            fault = from_python(exception)
            for each in (a, b) if fault.name in ("broadcast-mismatch", "matmul-sizes") else ():
                fault.about(each, f"has the shape {list(np.shape(each))}")
            raise blame(fault, span, [(left, a), (right, b)]) from None

    return apply


def _stays_on_host(symbol: str, a: Any, b: Any) -> bool:
    return (symbol in ("==", "!=") and (a is None or b is None)) or (symbol == "%" and isinstance(a, str | bytes))


def _chain(scope: Scope, node: Node) -> Code:
    """`a + b - c`, as a loop, so that a sum may have any number of terms."""
    parts = node.children
    first = scope.compile(parts[0])
    steps = []
    for index in range(1, len(parts), 2):
        left = parts[0] if index == 1 else Node(node.type, node.start, parts[index - 1].end)
        steps.append((binary(scope, parts[index].text, left, parts[index + 1]), scope.compile(parts[index + 1])))
    if len(steps) == 1:
        only, second = steps[0]
        return lambda frame: only(first(frame), second(frame))

    def code(frame: Frame) -> Any:
        value = first(frame)
        for apply, operand in steps:
            value = apply(value, operand(frame))
        return value

    return code


def _comparison(scope: Scope, node: Node) -> Code:
    if len(node.children) == 3:
        return _chain(scope, node)
    operands, symbols = node.children[::2], node.children[1::2]
    first, *others = map(scope.compile, operands)
    compares = [binary(scope, symbol.text, *operands[at : at + 2]) for at, symbol in enumerate(symbols)]
    holds = truth(scope, node, "a < b < c")

    def code(frame: Frame) -> Any:
        result, left = True, first(frame)
        for compare, operand in zip(compares, others, strict=True):
            if not holds(result):
                break
            right = operand(frame)
            result, left = compare(left, right), right
        return result

    return code


def _unary(scope: Scope, node: Node) -> Code:
    symbol, operand, span = node.children[0].text, scope.compile(node.children[1]), scope.span(node)
    on_host = host.UNARY[symbol]

    def code(frame: Frame) -> Any:
        value = operand(frame)
        try:
            if type(value) not in _SYMBOLIC or symbol == "+":
                return on_host(value)
            scope.machine.context.site = span
            return nodes.unary(symbol, value)
        except TfshError as error:
            blame(error, span, [(node.children[1], value)])
            raise

    return code


def truth(scope: Scope, node: Node, user: str) -> Callable[[Any], bool]:
    """The function that decides whether the value of `node` counts as true for `user`, such as ``if``."""
    span = scope.span(node)

    def decide(value: Any) -> bool:
        if type(value) is bool:
            return value
        if type(value) in _SYMBOLIC:
            message = f"`{user}` decides now, but {value.label} has no value until a run"
            error = TfshTypeError("tensor-as-bool", message, help=_IN_THE_GRAPH[user].format(spelling(value)))
            if value.shape.dims and value.shape.num_elements() != 1 and value.dtype.name == "bool":
                error.help = (
                    f"it holds a truth value for each element, so ask about all or any: "
                    f"`(run reduce_all({spelling(value)}))`; `where` chooses element by element"
                )
                error.suggest(Replace(span, "(run reduce_all({}))"))
            raise blame(error.about(value, f"is a node of type {value.type_text}"), span, [(node, value)])
        try:
            return bool(value)
        except (TypeError, ValueError) as exception:
            raise blame(from_python(exception), span) from None

    return decide


def condition(scope: Scope, node: Node, user: str) -> Code:
    value, decide = scope.compile(node), truth(scope, node, user)
    return lambda frame: decide(value(frame))


def _short_circuit(scope: Scope, node: Node) -> Code:
    steps = [(scope.compile(child), truth(scope, child, node.type)) for child in node.children[:-1]]
    last, decide_last = scope.compile(node.children[-1]), truth(scope, node.children[-1], node.type)
    stops_on = node.type == "or"

    def code(frame: Frame) -> Any:
        for operand, decide in steps:
            if decide(value := operand(frame)) is stops_on:
                return value
        if type(value := last(frame)) in _SYMBOLIC:
            decide_last(value)
        return value

    return code


def _negation(scope: Scope, node: Node) -> Code:
    holds = condition(scope, node.children[0], "not")
    return lambda frame: not holds(frame)


def _choice(scope: Scope, node: Node) -> Code:
    yes, holds = scope.compile(node.children[0]), condition(scope, node.children[1], "if")
    no = scope.compile(node.children[2])
    return lambda frame: yes(frame) if holds(frame) else no(frame)


def item_getter(scope: Scope, node: Node) -> Binary:
    span = scope.span(node)

    def get(container: Any, key: Any) -> Any:
        if type(container) in _SYMBOLIC:
            scope.machine.context.site = span
            try:
                limits.check_nesting(key)
                return container[key]
            except TfshError as error:
                blame(error, span, zip(node.children, (container, key), strict=True))
                raise
        try:
            return indexing.get_item(container, key)
        except Exception as exception:
            raise blame(from_python(exception), span, zip(node.children, (container, key), strict=True)) from None

    return get


def set_item(span: Span, container: Any, key: Any, value: Any) -> None:
    if type(container) in _SYMBOLIC:
        advice = "build a new tensor, with `where` or `concat`; `assign(v, new)` then stores it in a variable"
        message = f"{container.label} is a node, and its elements cannot be assigned to"
        raise TfshTypeError("needs-a-value", message, span=span, help=advice)
    try:
        indexing.set_item(container, key, value)
    except Exception as exception:
        raise blame(from_python(exception), span) from None


def _subscript(scope: Scope, node: Node) -> Code:
    container, key = map(scope.compile, node.children)
    get = item_getter(scope, node)
    return lambda frame: get(container(frame), key(frame))


def _slice(scope: Scope, node: Node) -> Code:
    bounds: list[Code | None] = [None]
    for child in node.children:
        if child.text == ":":
            bounds.append(None)
        else:
            bounds[-1] = scope.compile(child)
    return lambda frame: slice(*[bound and bound(frame) for bound in bounds])


RULES: dict[str, Rule] = {
    **dict.fromkeys(("either", "both", "sum", "product", "power"), _chain),
    "comparison": _comparison,
    "unary": _unary,
    "and": _short_circuit,
    "or": _short_circuit,
    "negation": _negation,
    "choice": _choice,
    "subscript": _subscript,
    "slice": _slice,
}
