"""The place where the parser stopped, with what the rules for syntax errors want to know about it."""

from __future__ import annotations

from collections.abc import Collection

from tfsh.errors import Source, Span, TfshSyntaxError
from tfsh.lang.syntax.layout import HEADERS, STATEMENT_ENDS, LaidOutTokens
from tfsh.lang.syntax.tree import Node
from tfsh.lang.syntax.words import CLOSERS

_LONGEST_REWRITTEN_LINE = 120
_LONGEST_QUOTED_TOKEN = 30


class Stop:
    def __init__(self, source: Source, layout: LaidOutTokens, token: Node, expected: Collection[str]) -> None:
        self.source = source
        self.layout = layout
        self.token = token
        self.expected = expected
        self.span = self.span_of(token)
        self._index = layout.tokens.index(token)
        self.previous = self.before(1)
        self.following = layout.tokens[min(self._index + 1, len(layout.tokens) - 1)]
        self.open: list[Node] = []  # the brackets around the token, outermost first
        self.statement: list[Node] = []  # the statement's tokens so far
        for each in layout.tokens[: self._index]:
            if each.text in CLOSERS:
                self.open.append(each)
            elif each.text in CLOSERS.values():
                self.open.pop()
            self.statement.append(each)
            if each.type in STATEMENT_ENDS:
                self.statement = []
        self.first = self.statement[0] if self.statement else token
        self.in_brackets = bool(self.open) and self.open[-1].type != "BLOCK_START"
        self.in_header = self.first.type in HEADERS and not self.in_brackets

    def before(self, count: int) -> Node:
        return self.layout.tokens[self._index - count] if count <= self._index else Node("NEWLINE", 0, 0, "\n")

    def holds(self, *types: str) -> bool:
        """Whether the statement so far has a token of one of these types."""
        return any(each.type in types for each in self.statement)

    def starts_with(self, text: str) -> bool:
        """Whether the program goes on with this text, from the token."""
        return self.source.text.startswith(text, self.token.start)

    def span_of(self, node: Node) -> Span:
        return Span(self.source, node.start, node.end)

    def brief(self, node: Node) -> str:
        text = self.span_of(node).text
        return f"`{text}`" if len(text) <= _LONGEST_QUOTED_TOKEN and "\n" not in text else "a long value"

    def rest_of_line(self, node: Node) -> Node:
        """From a token to the end of its statement's code on that line."""
        end = node.end
        for each in self.layout.tokens[self.layout.tokens.index(node) + 1 :]:
            if each.type in ("NEWLINE", "SEMICOLON", "BLOCK_END", "$END") or "\n" in self.source.text[end : each.start]:
                break
            end = each.end
        return Node("rest", node.start, end, self.source.text[node.start : end])

    def rewritten(self, node: Node, replacement: str) -> str:
        """Help that shows the line with `node` replaced."""
        span = self.span_of(node)
        line, start = span.line_text, span.column - 1
        line = (line[:start] + replacement + line[start + node.end - node.start :]).strip()
        if line and len(line) <= _LONGEST_REWRITTEN_LINE:
            return f"write: {line}"
        return f"write `{replacement[-_LONGEST_QUOTED_TOKEN:]}` here" if replacement else "remove it"

    def error(self, message: str, help: str, node: Node | None = None) -> TfshSyntaxError:
        return TfshSyntaxError("syntax", message, span=self.span_of(node or self.token), help=help)
