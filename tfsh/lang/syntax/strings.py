"""The values of number and string literals, and the pieces of an f-string."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from tfsh.errors import Span, TfshSyntaxError
from tfsh.lang.syntax.scanner import tokens
from tfsh.lang.syntax.words import brackets_opened

_ESCAPE = r"""\\(?:N\{[^}]*\}|x.{0,2}|u.{0,4}|U.{0,8}|[0-3][0-7]{2}|[0-7]{1,2}|[\n\\'"abfnrtv])"""
_BYTE_ESCAPE = r"""\\(?:x.{0,2}|[0-3][0-7]{2}|[0-7]{1,2}|[\n\\'"abfnrtv])"""


class Field(NamedTuple):
    """``{expression!conversion:spec}`` in an f-string."""

    expression: Span
    conversion: str
    spec: list[str | Field]


def number(span: Span) -> int | float:
    text = span.text
    try:
        return int(text, 0) if text[1:2] in ("x", "X") or not any(mark in text for mark in ".eE") else float(text)
    except ValueError:
        fix = "write digits only, as in 1000, 1_000, 0.5 or 1e-3"
        if text.isdigit():
            fix = f"leave out the leading zeros: {text.lstrip('0')}" if text[0] == "0" else "write it as a power of 10"
        raise TfshSyntaxError("syntax", "this number cannot be read", span=span, help=fix) from None


def pieces(span: Span) -> bytes | list[str | Field]:
    """The bytes of a ``b""`` literal, or the text and fields of any other string."""
    text = span.text
    prefix = text[: text.index(text[-1])].lower()
    quote = 3 if text.startswith(text[-1] * 3, len(prefix)) else 1
    body = Span(span.source, span.start + len(prefix) + quote, span.end - quote)
    if "f" in prefix:
        return _Template(body, raw="r" in prefix).read(inside_field=False)
    if "b" in prefix:
        characters = body.text.encode(errors="replace").decode("latin-1")
        return (characters if "r" in prefix else _unescape(characters, span, _BYTE_ESCAPE)).encode("latin-1")
    return [body.text if "r" in prefix else _unescape(body.text, span)]


def _unescape(text: str, span: Span, pattern: str = _ESCAPE) -> str:
    if "\\" not in text:
        return text
    try:
        return re.sub(pattern, lambda escape: codecs.decode(escape[0], "unicode_escape"), text)
    except UnicodeError:
        raise TfshSyntaxError(
            "syntax",
            "a backslash in this string starts an escape that is not complete",
            span=span,
            help="for a backslash itself write \\\\, or use / in a path",
        ) from None


class _Template:
    """Reads an f-string from left to right."""

    def __init__(self, body: Span, *, raw: bool) -> None:
        self.body = body
        self.text = body.source.text
        self.position = body.start
        self.raw = raw
        self.depth = 0

    def read(self, *, inside_field: bool) -> list[str | Field]:
        found: list[str | Field] = []
        literal = re.compile(r"[^{}]*" if inside_field else r"(?:\\N\{[^}]*\}|[^{}]|\{\{|\}\})*")
        while match := literal.match(self.text, self.position, self.body.end):
            text = match[0].replace("{{", "{").replace("}}", "}")
            found.append(text if self.raw else _unescape(text, self.body))
            self.position = match.end()
            if not self._take("{"):
                break
            found += self._field()
        if not inside_field and self.position < self.body.end:
            raise self._error("this } closes nothing in the f-string", self.position)
        return found

    def _take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.position, self.body.end)
        self.position += len(mark) if found else 0
        return found

    def _field(self) -> list[str | Field]:
        start = self.position
        self.position = self._end_of_expression()
        expression = Span(self.body.source, start, self.position)
        if not expression.text.strip():
            raise self._error("these braces in the f-string hold no value", start - 1)
        if self.depth > 1:
            raise self._error("a format may hold braces, but not braces within braces", start - 1)
        shows_itself = self._take("=")
        while shows_itself and self._take(" "):
            pass
        title = self.text[start : self.position] if shows_itself else ""
        conversion = next((letter for letter in "rs" if self._take("!" + letter)), "")
        self.depth += 1
        spec = self.read(inside_field=True) if self._take(":") else []
        self.depth -= 1
        if not self._take("}"):
            raise self._error("this { in the f-string is never closed", start - 1)
        return [title, Field(expression, conversion or ("r" if shows_itself and not spec else ""), spec)]

    def _end_of_expression(self) -> int:
        depth = 0
        for token in tokens(self.text, self.position, self.body.end):
            if depth == 0 and token.text in ("}", ":", "!", "="):
                return token.start
            depth += brackets_opened(token)
        return self.body.end

    def _error(self, message: str, position: int) -> TfshSyntaxError:
        span = Span(self.body.source, position, position + 1)
        return TfshSyntaxError(
            "syntax", message, span=span, help="write {loss:.3f} for a value, and {{ or }} for a brace"
        )
