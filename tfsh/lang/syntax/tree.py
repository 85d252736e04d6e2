"""The syntax tree. One class serves for tokens and for the rules of tfsh/grammar.lark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence


class Node:
    """A piece of a program, from character `start` up to `end`.

    A token has an upper-case `type`, such as ``NAME``, and a `text`. Any other node has the name of
    its grammar rule as its `type`, and `children`, among which punctuation is left out.
    """

    __slots__ = ("children", "depth", "end", "start", "text", "type")

    def __init__(self, type: str, start: int, end: int, text: str = "", children: Sequence[Node] = ()) -> None:
        self.type = type
        self.start = start
        self.end = end
        self.text = text
        self.children = children
        self.depth: int = 1 + max([child.depth for child in children]) if children else 0

    def all(self, type: str) -> list[Node]:
        """The children of one type."""
        return [child for child in self.children if child.type == type]

    def items(self, type: str) -> Sequence[Node]:
        """The children of the child of this type, if there is one."""
        return next((child.children for child in self.children if child.type == type), ())

    def walk(self, skip: Sequence[str] = ()) -> Iterator[Node]:
        """This node and all below it, in the order of the text, without entering nodes of the types in `skip`."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if node.type not in skip:
                waiting.extend(reversed(node.children))


def ungrouped(node: Node) -> Node:
    """The node inside any parentheses."""
    while node.type == "group":
        node = node.children[0]
    return node
