"""What becomes of an expression's value in a Python program, as its syntax tree tells."""

from __future__ import annotations

import ast
import functools
from typing import Literal, NamedTuple

from tfsh.errors import Span
from tfsh.v1.sites import ancestors, node_at, parent_of, span_of

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
}  # fmt: skip

# A name such as `w` or `self.w`, or one for each item of a sequence. It is empty for any other target.
Target = str | tuple["Target", ...]


class Fate(NamedTuple):
    kind: Literal["bound", "augmented", "discarded", "returned", "used"]
    target: Target = ""
    called: str = ""  # the last name of the function, if the expression is a call
    sides: tuple[Span, str, Span] | None = None  # of an augmented assignment, with its symbol between them


@functools.lru_cache(maxsize=4096)
def fate_of(site: Span) -> Fate:
    node = node_at(site)
    if isinstance(node, ast.AugAssign):
        sides = (
            span_of(site.source, node.target),
            _SYMBOLS.get(type(node.op), "") + "=",
            span_of(site.source, node.value),
        )
        return Fate("augmented", _target(node.target), sides=sides)
    if not isinstance(node, ast.expr):
        return Fate("used")
    called = getattr(node.func, "id", None) or getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""
    if target := _target_for(node):
        return Fate("bound", target, called)
    if isinstance(parent_of(node), ast.Return):
        return Fate("returned", called=called)
    return Fate("discarded" if isinstance(node, ast.Call) and _is_dropped(node) else "used", called=called)


def _target(node: ast.expr) -> Target:
    if isinstance(node, ast.Tuple | ast.List):
        return () if any(isinstance(each, ast.Starred) for each in node.elts) else tuple(map(_target, node.elts))
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _target_for(node: ast.expr) -> Target:
    parent = parent_of(node)
    if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr) and parent.value is node:
        return _target(parent.targets[0] if isinstance(parent, ast.Assign) else parent.target)
    if isinstance(parent, ast.Tuple | ast.List):
        whole = _target_for(parent)
        return whole[parent.elts.index(node)] if isinstance(whole, tuple) and len(whole) == len(parent.elts) else ""
    return _target_for(parent) if isinstance(parent, ast.IfExp) and parent.test is not node else ""


def _is_dropped(node: ast.AST) -> bool:
    parent = parent_of(node)
    if isinstance(parent, ast.Tuple | ast.List) or (isinstance(parent, ast.ListComp) and parent.elt is node):
        return _is_dropped(parent)
    return isinstance(parent, ast.Expr)


@functools.lru_cache(maxsize=4096)
def loop_around(site: Span) -> Span | None:
    """The outermost loop that holds a site, within its function."""
    found = None
    for node in ancestors(node_at(site)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            break
        if isinstance(node, (ast.For, ast.While, *_COMPREHENSIONS)):
            found = span_of(site.source, node)
    return found
