"""Compiling: each node of the syntax tree becomes a closure, once, so that running looks nothing up twice.

A closure takes the frame of the function that is running. An expression's closure returns its value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from tfsh.errors import Source, Span, TfshSyntaxError
from tfsh.lang.machine import Machine
from tfsh.lang.syntax.tree import Node

# A function's local names. Under the key OUTER is the frame in which the function was made.
Frame = dict[str, Any]
OUTER = "<outer>"

Code = Callable[[Frame], Any]
Rule = Callable[["Scope", Node], Code]


class Scope:
    """What is known, before running, about the place of a piece of code."""

    def __init__(self, machine: Machine, source: Source, rules: Mapping[str, Rule]) -> None:
        self.machine = machine
        self.source = source
        self.rules = rules
        self.locals: tuple[frozenset[str], ...] = ()  # of each enclosing function, innermost first
        self.in_def = False
        self.in_loop = False

    def inner(self, names: Iterable[str]) -> Scope:
        """The scope of a function or a comprehension with these local names."""
        scope = Scope(self.machine, self.source, self.rules)
        scope.locals = (frozenset(names), *self.locals)
        scope.in_def = True
        return scope

    def depth_of(self, name: str) -> int | None:
        """How many frames out a local name lives. None for a shell name."""
        return next((depth for depth, names in enumerate(self.locals) if name in names), None)

    def compile(self, node: Node) -> Code:
        if node.type not in self.rules:
            raise self.error(node, "this cannot stand here", "`*` and `**` spread a list or a dict inside a call")
        return self.rules[node.type](self, node)

    def span(self, node: Node) -> Span:
        return Span(self.source, node.start, node.end)

    def error(self, node: Node, message: str, help: str) -> TfshSyntaxError:
        return TfshSyntaxError("syntax", message, span=self.span(node), help=help)


def names_in(target: Node) -> Iterator[str]:
    """The names that an assignment to this target binds."""
    return (node.text for node in target.walk(skip=("subscript", "attribute")) if node.type == "NAME")


def names_bound_in(body: Node) -> Iterator[str]:
    """A function's local names: as in Python, all that it binds anywhere."""
    for node in body.walk(skip=("def",)):
        if node.type == "assign":
            for target in node.children[:-1]:
                yield from names_in(target)
        elif node.type in ("augment", "for", "def"):
            yield from names_in(node.children[0])
        elif node.type == "scope":
            yield from (child.text for child in node.children[1:])
        elif node.type == "handler":
            yield from (child.text for child in node.all("NAME"))
