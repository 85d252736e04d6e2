"""Settles what a token means from its neighbours, so that the grammar needs only one token of lookahead.

This is where a line end ends a statement or not, a brace opens a block or a dict, and a first word is a
command or a name.
"""

from __future__ import annotations

import itertools
import sys
from collections.abc import Mapping

from tfsh.catalog import Command
from tfsh.errors import Span
from tfsh.lang.syntax.scanner import tokens
from tfsh.lang.syntax.tree import Node

CLOSERS = {"(": ")", "[": "]", "{": "}"}
HEADERS = frozenset({"IF", "ELIF", "ELSE", "FOR", "WHILE", "WITH", "TRY", "CATCH", "DEF"})
STATEMENT_ENDS = frozenset({"NEWLINE", "SEMICOLON", "BLOCK_START", "BLOCK_END", "$END"})

_COMMAND_TYPES = {"values": "COMMAND", "topic": "COMMAND", "word": "WORD_COMMAND", "run": "RUN_COMMAND"}
_VALUE_TYPES = frozenset({"NAME", "NUMBER", "STRING", "DTYPE", "RPAR", "RSQB", "RBRACE"})
_LITERALS = frozenset({"true", "false", "none", "True", "False", "None", "?", "..."})
_LINE_ENDS = frozenset({"\n", ";", "}", ""})
_MODULES = sys.stdlib_module_names | {"tensorflow", "numpy", "pandas", "matplotlib", "keras", "torch", "sklearn"}
_INFIX_WORDS = frozenset({"and", "or", "in", "is", "if"})
_STARTS_OF_VALUES = frozenset({"(", "[", "{", "?", "~"})


class Layout:
    """`tokens` as the parser wants them, ending in ``$END``, and the brackets that are never closed."""

    def __init__(self, text: str, commands: Mapping[str, Command], field: Span | None = None) -> None:
        """With `field`, only that expression of an f-string is laid out."""
        start, end = (field.start, field.end) if field else (0, len(text))
        scanned = [token for token in tokens(text, start, end) if token.type != "COMMENT"]
        self.tokens: list[Node] = []
        self.unclosed: list[Node] = []
        self.deepest: tuple[int, Node | None] = (0, None)
        self.commands = commands
        self._in_field = field is not None
        self._open: list[Node] = []
        self._in_header = False
        # Kept in reverse, so that the next token is the last.
        self._waiting = [Node("$END", end, end), *reversed(scanned)]
        while len(self._waiting) > 1:
            self._place(self._waiting.pop())
        self.tokens.append(self._waiting.pop())
        self.unclosed += self._open

    def _peek(self, ahead: int = 1) -> Node:
        return self._waiting[-min(ahead, len(self._waiting))]

    def _place(self, token: Node) -> None:
        previous = self.tokens[-1].type if self.tokens else "NEWLINE"
        if token.type == "NEWLINE":
            if self._line_goes_on(previous):
                return
            self._in_header = False
        elif token.text in CLOSERS:
            self._open_bracket(token, previous)
        elif token.text in (")", "]", "}"):
            self._close_bracket(token)
        elif token.type == "STRING" and previous == "STRING" and self._peek().text == "=":
            # In `feed s="a" "x:0"=1` the second string is a key, not more of the first.
            self.tokens.append(Node("COMMA", token.start, token.start, ","))
        elif token.text.isidentifier():
            if previous in STATEMENT_ENDS and not self._in_brackets():
                self._first_word(token)
            self._word(token, previous)
        self.tokens.append(token)

    def _in_brackets(self) -> bool:
        return self._open[-1].type != "BLOCK_START" if self._open else self._in_field

    def _line_goes_on(self, previous: str) -> bool:
        if self._in_brackets() or previous in ("COMMA", "NEWLINE"):
            return True
        while self._peek().type == "NEWLINE":
            self._waiting.pop()
        if previous == "BLOCK_END":
            return self._peek().type in ("ELSE", "ELIF", "CATCH")
        return self._in_header and self._peek().text == "{"

    def _open_bracket(self, token: Node, previous: str) -> None:
        if token.text == "{" and self._in_header and not self._in_brackets() and self._header_may_end(previous):
            token.type = "BLOCK_START"
            self._in_header = False
        self._open.append(token)
        if len(self._open) > self.deepest[0]:
            self.deepest = (len(self._open), token)

    def _header_may_end(self, previous: str) -> bool:
        if previous == "ELSE":
            return len(self.tokens) < 2 or self.tokens[-2].type in STATEMENT_ENDS
        return previous in _VALUE_TYPES or previous in ("TRY", "CATCH") or self.tokens[-1].text in _LITERALS

    def _close_bracket(self, token: Node) -> None:
        if self._open and CLOSERS[self._open[-1].text] != token.text:
            self.unclosed.append(self._open.pop())
        if self._open and CLOSERS[self._open[-1].text] == token.text and self._open.pop().type == "BLOCK_START":
            token.type = "BLOCK_END"

    def _word(self, token: Node, previous: str) -> None:
        following = self._peek()
        is_keyword_argument = following.text == "=" and previous in ("LPAR", "COMMA") and self._in_call()
        is_call = token.type in ("CONST", "VAR", "PLACEHOLDER") and following.text == "(" and _touch(token, following)
        if previous == "DOT" or is_keyword_argument or (is_call and previous != "DEF"):
            token.type = "NAME"
        elif (token.type, following.type) in (("NOT", "IN"), ("IS", "NOT")):
            self._join(token, f"{token.type}_{following.type}")

    def _in_call(self) -> bool:
        return bool(self._open) and self._open[-1].text == "("

    def _join(self, token: Node, type: str) -> None:
        following = self._waiting.pop()
        token.type, token.text, token.end = type, f"{token.text} {following.text}", following.end

    def _first_word(self, token: Node) -> None:
        self._in_header = token.type in HEADERS
        if token.type == "ELSE" and self._peek().type == "IF":
            self._join(token, "ELIF")
        elif token.type == "PRINT" and self._rest_is_in_parentheses():
            token.type = "PRINT_CALL"
        elif token.text == "import" and self._names_a_module():
            token.type = "IMPORT"
            self._join_bare_word()
        elif token.type == "NAME" and (command := self.commands.get(token.text)) and self._is_command(token, command):
            takes = "word" if command.takes == "topic" and self._topic_holds_keyword() else command.takes
            token.type = _COMMAND_TYPES[takes]
            if takes == "word":
                self._join_bare_word()

    def _topic_holds_keyword(self) -> bool:
        """Whether the rest is like ``missing-feed``, which could not be read as a subtraction."""
        rest = list(itertools.takewhile(lambda token: token.text not in _LINE_ENDS, reversed(self._waiting)))
        words, joints = rest[::2], {token.text for token in rest[1::2]}
        is_topic = joints == {"-"} and all(word.text.isalpha() for word in words) and all(map(_touch, rest, rest[1:]))
        return is_topic and any(word.type != "NAME" for word in words)

    def _rest_is_in_parentheses(self) -> bool:
        """As in ``print(a, b)``. The parentheses of ``print(x for x in xs)`` belong to the comprehension."""
        depth = 0
        for ahead, token in enumerate(reversed(self._waiting) if self._peek().text == "(" else (), 1):
            depth += (token.text in CLOSERS) - (token.text in CLOSERS.values())
            if depth == 1 and token.type == "FOR":
                return False
            if depth == 0:
                return self._peek(ahead + 1).text in _LINE_ENDS
        return False

    def _names_a_module(self) -> bool:
        ahead = 1
        while self._peek(ahead + 1).type == "DOT":
            ahead += 2
        is_name = self._peek().type == "NAME"
        return is_name and (self._peek().text in _MODULES or self._peek(ahead + 1).type == "AS")

    def _is_command(self, token: Node, command: Command) -> bool:
        following = self._peek()
        if following.text in _LINE_ENDS:
            return True
        if following.text in (".", "[", "("):
            return not _touch(token, following)
        if command.takes == "word" and self._peek(2).text in _LINE_ENDS:
            return following.text not in ("=", ",")  # `help if`, `help @`
        if following.text in _INFIX_WORDS or (following.type, self._peek(2).type) == ("NOT", "IN"):
            return False
        is_operator = following.type not in ("STRING", "OPEN_STRING", "NUMBER", "NAME") and not following.text.isalnum()
        return not is_operator or following.text in _STARTS_OF_VALUES

    def _join_bare_word(self) -> None:
        """Make one token of ``tf.nn.relu`` or ``first-steps``."""
        word = self._peek()
        if word.text in _LINE_ENDS or word.type in ("STRING", "OPEN_STRING", "STRAY") or self._peek(2).text == "=":
            return
        self._waiting.pop()
        while _touch(word, self._peek()) and self._peek().text not in _LINE_ENDS and self._peek().text != ",":
            following = self._waiting.pop()
            word.text, word.end = word.text + following.text, following.end
        word.type = "WORD"
        self._waiting.append(word)


def _touch(left: Node, right: Node) -> bool:
    return left.end == right.start
