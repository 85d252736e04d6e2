"""Reads tokens by the tables that Lark has made of tfsh/grammar.lark.

Making the tables takes a second, and loading Lark a tenth of the start, so `scripts/make_grammar_tables.py` does that
beforehand. It also describes their file.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Collection
from typing import Any

from tfsh.lang.syntax.tree import Node

TABLES = os.path.join(os.path.dirname(__file__), "tables.txt")
_MEANINGFUL = frozenset({"NAME", "NUMBER", "STRING", "DTYPE", "WORD", "COMMAND", "WORD_COMMAND", "RUN_COMMAND"})
_KEEP_OPERATORS = frozenset(
    {"augment", "comparison", "either", "both", "sum", "product", "unary", "power", "literal", "slice"}
)


class UnexpectedToken(Exception):
    def __init__(self, token: Node, expected: Collection[str]) -> None:
        self.token = token
        self.expected = expected


class Rule:
    """One form of a `symbol`, made of `size` parts. Its `node` is marked as in the grammar, by ``_`` or ``?``."""

    __slots__ = ("node", "size", "symbol")

    def __init__(self, symbol: str, size: str, node: str) -> None:
        self.symbol, self.size, self.node = symbol, int(size), node

    def join(self, found: list[Any]) -> Node | list[Node]:
        """The node for these parts, or a list of parts that belong to the node above."""
        parts: list[Node] = found.pop(0) if found and type(found[0]) is list else []  # A long list is not copied.
        for part in found:
            parts += part if type(part) is list else (part,)
        if self.node[0] == "_":
            return parts
        if self.node[0] == "?" and len(parts) == 1:
            return parts[0]
        name = self.node.removeprefix("?")
        start, end = (parts[0].start, parts[-1].end) if parts else (0, 0)
        if name not in _KEEP_OPERATORS:
            parts = [part for part in parts if not part.text or part.type in _MEANINGFUL]
        return Node(name, start, end, "", parts)


class Grammar(dict[int, dict[str, int | Rule]]):
    """For each state of the parser and each symbol that may come next: the state to go to, or a rule that is complete.

    A program meets few of the states, so each is read when it is first met.
    """

    def __init__(self, text: str) -> None:
        _, patterns, words, starts, self._rules, self._states = (part.split("\n") for part in text.split("\n\n", 5))
        self.patterns = dict(line.split(" ", 1) for line in patterns)  # by type of token, in the order to try them
        self.types = dict(map(str.split, words))  # of each reserved word and operator
        self.starts = {symbol: (int(first), int(last)) for symbol, first, last in map(str.split, starts)}

    def __missing__(self, state: int) -> dict[str, int | Rule]:
        found: dict[str, int | Rule] = {}
        for action, *symbols in map(str.split, filter(None, self._states[state].split(","))):
            rule = action[0] == "r" and Rule(*self._rules[int(action[1:])].split())
            found |= dict.fromkeys(symbols, rule or int(action))
        self[state] = found
        return found


@functools.cache
def grammar() -> Grammar:
    with open(TABLES, encoding="utf-8") as file:
        return Grammar(file.read())


def read(tokens: list[Node], symbol: str) -> Any:
    """The tree of a program or a field, if the tokens go as far as ``$END``. Raises at the first that cannot fit."""
    actions: Any = grammar()
    first, last = actions.starts[symbol]
    states, found = [first], list[Any]()
    for token in tokens:
        while type(action := actions[states[-1]].get(token.type)) is Rule:
            kept = len(found) - action.size
            found[kept:] = [action.join(found[kept:])]
            states[kept + 1 :] = [actions[states[kept]][action.symbol]]
            if states[-1] == last and token.type == "$END":
                return found[-1]
        if action is None:
            raise UnexpectedToken(token, {each for each in actions[states[-1]] if each.isupper()})
        states.append(action)
        found.append(token)
    return None
