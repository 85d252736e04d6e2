"""Reads the little that an edit needs and that the language and Python write alike: brackets, arguments, statements."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tfsh.errors import Source, Span

_STRING = r'''\w{0,2}(?:"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')'''
_TOKEN = re.compile(rf"#[^\n]*|\\\n|({_STRING}|\d[\w.]*(?:(?<=[eE])[-+]\d+)?|\w+|[=!<>]=|\n|\S)", re.S)
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_BLOCK_WORDS = ("if", "elif", "else", "for", "while", "with", "def", "class", "try", "except", "catch", "finally")
_CONTINUING_WORDS = ("elif", "else", "except", "catch", "finally")


class WrittenArgument(NamedTuple):
    """An item between brackets. `name` is what stands before its ``=``, if anything does."""

    name: Span | None
    value: Span

    @property
    def whole(self) -> Span:
        return self.value._replace(start=(self.name or self.value).start)


def tokens(span: Span) -> Iterator[Span]:
    """Words, numbers, strings, signs and line ends, without comments."""
    for found in _TOKEN.finditer(span.source.text, span.start, span.end):
        if found[1]:
            yield Span(span.source, *found.span())


def span_of(code: str) -> Span:
    return Span(Source(code), 0, len(code))


def outer_tokens(span: Span) -> Iterator[Span]:
    """As `tokens`, where a pair of brackets and all that it holds is one token."""
    depth, start = 0, 0
    for token in tokens(span):
        start = start if depth else token.start
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if not depth and token.text != "\n":
            yield token._replace(start=start)


def is_atom(code: str) -> bool:
    """Whether it keeps its meaning beside any operator: a name or a literal, with any attributes, calls and indices."""
    parts = [token.text for token in outer_tokens(span_of(code))]
    return all(b[0] in "([." or a == "." for a, b in pairwise(parts)) and not any(
        part in ("run", "var", "const", "not", "lambda") or part[0] in "+-*/%@<>=!&|~^," for part in parts[:1]
    )


def arguments(call: Span) -> list[WrittenArgument] | None:
    """The items between the brackets with which a call, a list or a dict ends."""
    parts = list(outer_tokens(call))
    if not parts or parts[-1].text[0] not in _OPENING:
        return None
    items: list[list[Span]] = [[]]
    for token in outer_tokens(Span(call.source, parts[-1].start + 1, parts[-1].end - 1)):
        words = [each.text for each in items[-1]]
        if token.text == "," and words.count("lambda") <= words.count(":"):
            items.append([])
        else:
            items[-1].append(token)
    return [_argument(item) for item in items if item]


def _argument(parts: list[Span]) -> WrittenArgument:
    is_named = len(parts) > 2 and parts[1].text == "="
    return WrittenArgument(parts[0] if is_named else None, parts[2 * is_named]._replace(end=parts[-1].end))


def uses_of(name: str, span: Span) -> list[Span]:
    """Where the span reads a name, as opposed to an attribute, a keyword or a target that is spelt the same."""
    parts = list(tokens(span))
    texts = ["", *(part.text for part in parts), ""]
    return [part for n, part in enumerate(parts) if part.text == name and texts[n] != "." and texts[n + 2] != "="]


def statement_start(place: Span) -> int | None:
    """Where the innermost statement around a place begins, if another can be put before it."""
    start, first, last = place.start, "", ""
    is_block: list[bool] = []  # for each open bracket
    for token in tokens(Span(place.source, 0, place.start)):
        text, among_statements = token.text, all(is_block)
        has_header = among_statements and first in _BLOCK_WORDS
        opens = has_header and text == "{" and (last == first or _ends_a_value(last))
        closes = text == "}" and among_statements
        if text in _OPENING:
            is_block.append(opens)
        elif text in _CLOSING and is_block:
            is_block.pop()
        if opens or closes or (among_statements and text in ("\n", ";")) or (has_header and text == ":"):
            start, first = place.start, ""
        elif not first:
            start, first = token.start, text
        last = text
    return None if first in _CONTINUING_WORDS else start


def _ends_a_value(token: str) -> bool:
    return token in ("True", "False", "None") or (
        (token[-1] in ")]}\"'_" or token[-1].isalnum()) and not (keyword.iskeyword(token))
    )


def method_call(span: Span) -> tuple[str, str]:
    """The owner and the method of ``owner.method(...)``. Both are empty for any other code."""
    parts = list(outer_tokens(span))
    if len(parts) < 4 or parts[-3].text != "." or parts[-1].text[0] != "(" or not is_atom(span.text):
        return "", ""
    return span._replace(end=parts[-4].end).text, parts[-2].text


def may_repeat(place: Span) -> bool:
    """Whether a loop or a function holds the place, going by the indentation and by the braces that are open."""
    before = [token.text for token in tokens(Span(place.source, 0, place.start))]
    indent = len(place.line_text) + 1
    for line in reversed((place.source.text[: place.start] + "_").split("\n")):
        if line.strip() and not line.lstrip().startswith("#") and (own := len(line) - len(line.lstrip())) < indent:
            indent = own
            if any(token.text in ("for", "while", "def") for token in tokens(span_of(line))):
                return True
    return before.count("{") > before.count("}")


def names_bound(place: Span | None) -> list[str]:
    """The names on the left of the assignment whose right side holds a place."""
    if place is None or (start := statement_start(place)) is None:
        return []
    left, equals, _ = place.source.text[start : place.start].partition("=")
    return re.findall(r"[\w.]+", left) if equals and re.fullmatch(r"[\w.,\s]+|[(\[][\w.,\s]+[)\]]\s*", left) else []


def latest_before(pattern: str, place: Span | None) -> Span | None:
    """The first group of the pattern's last match above a place."""
    found = list(re.compile(pattern).finditer(place.source.text, 0, place.start)) if place else []
    return Span(place.source, *found[-1].span(1)) if place and found else None
