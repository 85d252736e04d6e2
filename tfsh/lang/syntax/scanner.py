"""Cuts text into tokens, by the patterns of the grammar. It never fails: what it cannot read is a token too."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterator

from tfsh.lang.syntax.grammar import grammar
from tfsh.lang.syntax.tree import Node


@functools.cache
def _pattern() -> re.Pattern[str]:
    operators = sorted((text for text in grammar().types if not text.isalpha()), key=len, reverse=True)
    patterns = [f"(?P<{type}>{pattern})" for type, pattern in grammar().patterns.items()]
    patterns.append(f"(?P<OPERATOR>{'|'.join(map(re.escape, operators))})")
    patterns.append(r"""(?P<OPEN_STRING>(?:\"{3}|'{3})[\s\S]*|["'].*)|(?P<STRAY>.)""")
    return re.compile("|".join(patterns))


def reserved_words() -> list[str]:
    """The words that cannot be names, the dtypes aside."""
    return sorted(text for text in grammar().types if text.isalpha())


def tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[Node]:
    """Every token but spaces, comments included.

    The types are ``NAME``, ``DTYPE``, ``NUMBER``, ``STRING``, ``COMMENT``, ``NEWLINE``, one for each reserved
    word and operator, ``OPEN_STRING`` for a string that never ends, and ``STRAY`` for any other character.
    """
    pattern, types = _pattern(), grammar().types
    end = len(text) if end is None else end
    while match := pattern.match(text, start, end):
        type, word, after = match.lastgroup or "", match.group(), match.end()
        if type == "NAME" and not text[start : after + 1].isascii():
            after = _end_of_name(text, start, end)
            word = unicodedata.normalize("NFKC", text[start:after])
            if not word:
                type, word, after = "STRAY", text[start], start + 1
        if type != "SPACE":
            yield Node(types.get(word, type), start, after, word)
        start = after


def _end_of_name(text: str, start: int, end: int) -> int:
    """Many scripts write vowels as combining marks, which a pattern's letters leave out."""
    after = start
    while after < end and (text[start] + text[after]).isidentifier():
        after += 1
    return after
