"""Values that are written out: numbers, strings, lists, tuples, dicts and comprehensions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tfsh import limits
from tfsh.errors import Span, TfshError, TfshTypeError
from tfsh.graph.dtypes import as_dtype
from tfsh.lang.blame import blame
from tfsh.lang.host.errors import from_python
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.sequences import check_length, collect
from tfsh.lang.host.text import format_value, to_repr, to_str
from tfsh.lang.names import each_of, target
from tfsh.lang.operators import condition, set_item
from tfsh.lang.scope import OUTER, Code, Frame, Rule, Scope, names_in
from tfsh.lang.syntax import strings
from tfsh.lang.syntax.parser import parse_field
from tfsh.lang.syntax.tree import Node

_WORDS = {"true": True, "false": False, "none": None, "?": None, "...": ...}


def fixed(value: object) -> Code:
    return lambda frame: value


def _string(scope: Scope, node: Node) -> Code:
    parts = [strings.pieces(scope.span(token)) for token in node.children]
    if all(isinstance(part, bytes) for part in parts):
        return fixed(b"".join(part for part in parts if isinstance(part, bytes)))
    if any(isinstance(part, bytes) for part in parts):
        raise scope.error(node, "a b'' string cannot be joined with an ordinary one", "give both a `b`, or neither")
    return _joined(scope, [piece for part in parts if isinstance(part, list) for piece in part])


def _joined(scope: Scope, pieces: list[str | strings.Field]) -> Code:
    if all(isinstance(piece, str) for piece in pieces):
        return fixed("".join(map(str, pieces)))
    codes = [fixed(piece) if isinstance(piece, str) else _field(scope, piece) for piece in pieces]

    def code(frame: Frame) -> str:
        texts = [each(frame) for each in codes]
        limits.check_allocation(sum(map(len, texts)), "a string this long")
        return "".join(texts)

    return code


def _field(scope: Scope, field: strings.Field) -> Code:
    node = parse_field(field.expression)
    expression, spec = scope.compile(node), _joined(scope, field.spec)
    convert = {"r": to_repr, "s": to_str}.get(field.conversion)

    def code(frame: Frame) -> str:
        value, form = expression(frame), spec(frame)
        try:
            return format_value(convert(value) if convert else value, form)
        except Exception as exception:
            raise blame(from_python(exception), field.expression, [(node, value)]) from None

    return code


def items(scope: Scope, nodes: Sequence[Node]) -> Callable[[Frame], list[Any]]:
    """Code that gives a new list of the values, with each ``*items`` spread."""
    codes = [scope.compile(node.children[0] if node.type == "star" else node) for node in nodes]
    if not any(node.type == "star" for node in nodes):
        if len(codes) == 1:  # as in `run z`, where a comprehension would cost more than the item
            return lambda frame: [codes[0](frame)]
        return lambda frame: [code(frame) for code in codes]

    def spread(frame: Frame) -> list[Any]:
        values: list[Any] = []
        for node, code in zip(nodes, codes, strict=True):
            values += collect(code(frame), "`*`") if node.type == "star" else [code(frame)]
        return values

    return spread


def _tuple(scope: Scope, node: Node) -> Code:
    values = items(scope, node.children)
    return lambda frame: tuple(values(frame))


def as_dict(value: object, span: Span) -> dict[Any, Any]:
    if not isinstance(value, dict):
        message = f"`**` spreads a dict, and this is {describe(value)}"
        raise TfshTypeError("bad-argument", message, span=span, help="one `*` spreads a list")
    return value


def _entry(scope: Scope, node: Node) -> Callable[[Frame, dict[Any, Any]], None]:
    first, span = scope.compile(node.children[0]), scope.span(node)
    if node.type == "double_star":
        return lambda frame, table: table.update(as_dict(first(frame), span))
    value = scope.compile(node.children[1])
    return lambda frame, table: set_item(span, table, first(frame), value(frame))


def _dict(scope: Scope, node: Node) -> Code:
    entries = [_entry(scope, child) for child in node.children]

    def code(frame: Frame) -> dict[Any, Any]:
        table: dict[Any, Any] = {}
        for add in entries:
            add(frame, table)
        return table

    return code


def turns(scope: Scope, node: Node, *, all_kept: bool = False) -> Callable[[Frame], Iterable[Any]]:
    """Code that gives what a ``for`` goes through."""
    expression, span = scope.compile(node), scope.span(node)

    def code(frame: Frame) -> Iterable[Any]:
        value = expression(frame)
        try:
            each_of(value, "`for`")
            if all_kept:
                check_length(value)
        except TfshError as error:
            raise blame(error, span, [(node, value)]) from None
        return value

    return code


def _comprehension(scope: Scope, node: Node) -> Code:
    element, *clauses = node.children
    inner = scope.inner(name for clause in node.all("for_clause") for name in names_in(clause.children[0]))
    step: Callable[[Frame, Any], None]
    if element.type == "entry":
        step = _entry(inner, element)
    else:
        value = inner.compile(element)
        step = lambda frame, results: results.append(value(frame))  # noqa: E731
    for clause in reversed(clauses[1:]):
        step = _clause(inner, clause, step)
    # As in Python, the first iterable is worked out before the comprehension's own names exist.
    first = turns(scope, clauses[0].children[1], all_kept=not node.all("if_clause"))
    step = _loop(inner, clauses[0], lambda frame: first(frame[OUTER]), step)

    def code(frame: Frame) -> Any:
        results: Any = {} if element.type == "entry" else []
        step({OUTER: frame}, results)
        return results

    return code


def _clause(scope: Scope, clause: Node, rest: Callable[[Frame, Any], None]) -> Callable[[Frame, Any], None]:
    if clause.type == "for_clause":
        return _loop(scope, clause, turns(scope, clause.children[1]), rest)
    holds = condition(scope, clause.children[0], "if")
    return lambda frame, results: rest(frame, results) if holds(frame) else None


def _loop(scope: Scope, clause: Node, each: Code, rest: Callable[[Frame, Any], None]) -> Callable[[Frame, Any], None]:
    store = target(scope, clause.children[0])

    def step(frame: Frame, results: Any) -> None:
        for item in each(frame):
            store(frame, item)
            rest(frame, results)

    return step


RULES: dict[str, Rule] = {
    "NUMBER": lambda scope, node: fixed(strings.number(scope.span(node))),
    "DTYPE": lambda scope, node: fixed(as_dtype(node.text)),
    "literal": lambda scope, node: fixed(_WORDS[node.children[0].text.lower()]),
    "group": lambda scope, node: scope.compile(node.children[0]),
    "list": lambda scope, node: items(scope, node.children),
    "string": _string,
    "tuple": _tuple,
    "dict": _dict,
    "comprehension": _comprehension,
}
