"""Settles what a token means from its neighbours, so that the grammar needs only one token of lookahead.

This is where a line end ends a statement or not, and a brace opens a block or a dict. A block with a colon gets the
same two tokens around it as one in braces, so the grammar knows only one kind.
"""

from __future__ import annotations

from collections.abc import Mapping

from tfsh.catalog import Command
from tfsh.errors import Span
from tfsh.lang.syntax.indentation import NO_BODY, ColonBlock, fault_in, indentation_of
from tfsh.lang.syntax.scanner import tokens
from tfsh.lang.syntax.tree import Node
from tfsh.lang.syntax.words import CLOSERS, Waiting, is_except, settle_first_word, touch

HEADERS = frozenset({"IF", "ELIF", "ELSE", "FOR", "WHILE", "WITH", "TRY", "CATCH", "EXCEPT", "DEF"})
STATEMENT_ENDS = frozenset({"NEWLINE", "SEMICOLON", "BLOCK_START", "BLOCK_END", "$END"})

_VALUE_TYPES = frozenset({"NAME", "NUMBER", "STRING", "DTYPE", "RPAR", "RSQB", "RBRACE"})
_LITERALS = frozenset({"true", "false", "none", "True", "False", "None", "?", "..."})


class LaidOutTokens:
    """`tokens` as the parser wants them. They are those `written`, then the ends of `open_blocks`, and ``$END``."""

    def __init__(self, text: str, commands: Mapping[str, Command], field: Span | None = None) -> None:
        """With `field`, only that expression of an f-string is laid out."""
        start, end = (field.start, field.end) if field else (0, len(text))
        scanned = [token for token in tokens(text, start, end) if token.type != "COMMENT"]
        self.tokens: list[Node] = []
        self.unclosed: list[Node] = []  # the brackets that are never closed
        self.deepest: tuple[int, Node | None] = (0, None)
        self.commands = commands
        self._text = text
        self._in_field = field is not None
        self._open: list[Node] = []  # brackets and blocks, the innermost last
        self._header: Node | None = None  # the first word of a statement that still waits for its block
        self._lambdas = 0  # in that header, each of which has a colon of its own to come
        self._rest = Waiting([Node("$END", end, end), *reversed(scanned)])
        self._line_start = self._rest.peek()
        while len(self._rest) > 1:
            self._place(self._rest.pop())
        self.written = self.tokens[:]
        self.open_blocks = [each for each in self._open if isinstance(each, ColonBlock)]
        self.unclosed += [each for each in self._open if not isinstance(each, ColonBlock)]
        self._close_colon_blocks()
        self.tokens.append(self._rest.pop())

    def _place(self, token: Node) -> None:
        previous = self.tokens[-1].type if self.tokens else "NEWLINE"
        if token.type == "NEWLINE":
            if not self._in_brackets() and previous != "COMMA":
                self._end_line(token)
            return
        if token.text in CLOSERS:
            self._open_bracket(token, previous)
        elif token.text in (")", "]", "}"):
            self._close_bracket(token)
        elif self._header and token.type in ("COLON", "LAMBDA") and not self._in_brackets():
            token = self._colon_or_lambda(token, self._header)
        elif token.type == "STRING" and previous == "STRING" and self._rest.peek().text == "=":
            # In `feed s="a" "x:0"=1` the second string is a key, not more of the first.
            self.tokens.append(Node("COMMA", token.start, token.start, ","))
        elif token.text.isidentifier():
            if previous in STATEMENT_ENDS and not self._in_brackets():
                settle_first_word(token, self._rest, self.commands)
                self._header, self._lambdas = token if token.type in HEADERS else None, 0
            self._word(token, previous)
        self.tokens.append(token)

    @property
    def _innermost(self) -> Node | None:
        return self._open[-1] if self._open else None

    def _in_brackets(self) -> bool:
        return self._open[-1].type != "BLOCK_START" if self._open else self._in_field

    def _end_line(self, newline: Node) -> None:
        rest = self._rest
        while rest.peek().type == "NEWLINE":
            rest.pop()
        first = rest.peek()
        if self._header and first.text == "{":
            return
        self._header, self._line_start = None, first
        goes_on = first.type in ("ELSE", "ELIF", "CATCH") or (first.text == "except" and is_except(rest, 1))
        if isinstance(self._innermost, ColonBlock) and first.text not in ("", "}"):
            self._follow_indentation(first, goes_on=goes_on)
        if self.tokens and not (goes_on and self.tokens[-1].type == "BLOCK_END"):
            self.tokens.append(newline)

    def _follow_indentation(self, first: Node, *, goes_on: bool) -> None:
        indentation = indentation_of(self._text, first)
        if isinstance(block := self.tokens[-1], ColonBlock) and block.begin(indentation):
            return
        closed = self._close_colon_blocks(indentation)
        if fault := fault_in(indentation, self._innermost, closed, goes_on=goes_on):
            self.tokens.append(Node(fault, first.start, first.end, " "))

    def _close_colon_blocks(self, indentation: str = "") -> list[ColonBlock]:
        """End the innermost blocks, as far as they do not hold a line with this indentation."""
        closed = []
        while isinstance(block := self._innermost, ColonBlock) and not block.holds(indentation):
            last = self.tokens[-2 if self.tokens[-1].type == "NEWLINE" else -1]
            if last is block:
                self.tokens.append(Node(NO_BODY, block.word.start, block.end, " "))
            self.tokens.append(Node("BLOCK_END", last.end, last.end, "\n"))
            closed.append(block)
            self._open.pop()
        return closed

    def _colon_or_lambda(self, token: Node, word: Node) -> Node:
        if token.type == "LAMBDA" or self._lambdas:
            self._lambdas += 1 if token.type == "LAMBDA" else -1
            return token
        header, is_one_line = indentation_of(self._text, self._line_start), self._rest.peek().text not in ("\n", "")
        self._header = None
        self._enter(block := ColonBlock(token, word, header, is_one_line=is_one_line))
        return block

    def _open_bracket(self, token: Node, previous: str) -> None:
        if token.text == "{" and self._header and not self._in_brackets() and self._header_may_end(previous):
            token.type = "BLOCK_START"
            self._header = None
        self._enter(token)

    def _enter(self, opener: Node) -> None:
        self._open.append(opener)
        if len(self._open) > self.deepest[0]:
            self.deepest = (len(self._open), opener)

    def _header_may_end(self, previous: str) -> bool:
        if self.tokens[-1] is self._header:
            return previous in ("ELSE", "TRY", "CATCH", "EXCEPT")
        return previous in _VALUE_TYPES or self.tokens[-1].text in _LITERALS

    def _close_bracket(self, token: Node) -> None:
        if token.text == "}":
            self._close_colon_blocks()
        if self._open and CLOSERS.get(self._open[-1].text, token.text) != token.text:
            self.unclosed.append(self._open.pop())
        if self._open and CLOSERS.get(self._open[-1].text) == token.text and self._open.pop().type == "BLOCK_START":
            token.type = "BLOCK_END"

    def _word(self, token: Node, previous: str) -> None:
        following, in_call = self._rest.peek(), bool(self._open) and self._open[-1].text == "("
        is_keyword_argument = following.text == "=" and previous in ("LPAR", "COMMA") and in_call
        is_call = token.type in ("CONST", "VAR", "PLACEHOLDER") and following.text == "(" and touch(token, following)
        if previous == "DOT" or is_keyword_argument or (is_call and previous != "DEF"):
            token.type = "NAME"
        elif (token.type, following.type) in (("NOT", "IN"), ("IS", "NOT")):
            self._rest.join(token, f"{token.type}_{following.type}")
