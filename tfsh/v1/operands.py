"""The operands of a Python expression, and their values as far as they can be read without running anything."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import FrameType
from typing import Any

from tfsh.errors import Span, TfshError
from tfsh.graph.current import default_graph, is_set_for_the_process
from tfsh.graph.mentions import Fed, Mention
from tfsh.graph.nodes import Node, Operation, Tensor
from tfsh.runtime.session import Session
from tfsh.v1 import sites

_UNKNOWN = object()
_MOST_OPERANDS = 200
_USES = {"bad-fetch": "run", "bad-feed": "fed", "bad-argument": "built on", "python-error": "fed"}


def mentions(frame: FrameType, site: Span) -> list[Mention]:
    """An operand that is itself a call or an operator has no value here. A node that it made is known by its site."""
    found: list[Mention] = []
    waiting = list(_parts(sites.node_at(site)))
    while waiting and len(found) < _MOST_OPERANDS:
        node = waiting.pop(0)
        found.append(Mention(sites.span_of(site.source, node), _value(node, frame)))
        if isinstance(node, ast.List | ast.Tuple | ast.Dict):
            waiting += _parts(node)
        for key, item in zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ():
            found += [Mention(sites.span_of(site.source, item), Fed(_value(key, frame)))] if key else []
    return found


def _parts(node: ast.AST | None) -> Iterator[ast.expr]:
    if isinstance(node, ast.Call):
        yield from node.args
        yield from (each.value for each in node.keywords)
        yield from [node.func.value] if isinstance(node.func, ast.Attribute) else ()
    elif node is not None:
        children = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
        yield from (each for each in children if not isinstance(getattr(each, "ctx", None), ast.Store))


def _value(node: ast.expr, frame: FrameType) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return frame.f_locals.get(node.id, frame.f_globals.get(node.id, _UNKNOWN))
    if isinstance(node, ast.List):
        return [_value(item, frame) for item in node.elts]
    if isinstance(node, ast.Attribute):
        return getattr(_value(node.value, frame), "__dict__", {}).get(node.attr, _UNKNOWN)
    if isinstance(node, ast.Subscript):
        items, key = _value(node.value, frame), _value(node.slice, frame)
        if type(items) is dict and type(key) in (int, str):
            return items.get(key, _UNKNOWN)
        if type(items) in (list, tuple) and type(key) is int and -len(items) <= key < len(items):
            return items[key]
    return _UNKNOWN


def rebound(error: TfshError, site: Span, found: list[Mention]) -> TfshError | None:
    """If the value that was refused has taken the name of a tensor, that is the mistake to report."""
    from tfsh.lang.hints.feeds import name_rebound

    if error.kind != "TypeError" or error.name not in _USES:
        return None
    refused = [remark.subject for remark in error.remarks]
    if isinstance(table := sites.node_at(site), ast.Dict):  # Python itself refuses an array as a key.
        keys = [sites.span_of(site.source, key) for key in table.keys if key]
        refused = [value for span, value in found if span in keys and type(value).__hash__ is None]
    made = {op.site: op.outputs[0] for op in _operations(found) if op.outputs}
    for span, value in found:
        if not isinstance(value, Node) and any(value is each for each in refused):
            tensor, taken = _history(span, made)
            if tensor is not None and taken:
                return name_rebound(span, value, tensor, taken, _USES[error.name])
    return None


def _operations(found: list[Mention]) -> list[Operation]:
    graphs = [value.graph for _, value in found if isinstance(value, Node | Session)]
    return graphs[0].operations if graphs else default_graph().operations if is_set_for_the_process() else []


def _history(name: Span, made: dict[Span | None, Tensor]) -> tuple[Tensor | None, Span | None]:
    """The tensor that the program gave this name, and the next place that binds the name to something else."""
    source, tensor = name.source, None
    names = (each for each in ast.walk(sites.tree_of(source)) if isinstance(each, ast.Name) and each.id == name.text)
    for target in sorted((each for each in names if isinstance(each.ctx, ast.Store)), key=lambda each: each.lineno):
        statement = sites.parent_of(target)
        site = sites.span_of(source, statement.value) if isinstance(statement, ast.Assign) else None
        if site and site in made:
            tensor = made[site]
        elif tensor is not None:
            return tensor, sites.span_of(source, target)
    return None, None
