"""Cuts a script into a lecture's steps. It goes by lines and brackets, so a syntax error costs only its own step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfsh.formats.replays import replayed_parts
from tfsh.lang.reading import unix_lines
from tfsh.lang.syntax.layout import HEADERS
from tfsh.lang.syntax.scanner import tokens
from tfsh.lang.syntax.transcripts import without_prompts
from tfsh.lang.syntax.tree import Node
from tfsh.lang.syntax.words import CLOSERS

_HEADING = re.compile(r"#{1,6} +(.*)")
_FOR_MACHINES = re.compile(r"#!|#\s*allow:|# tfsh replay \d|# end of replay$")
_SEQUELS = ("else", "elif", "catch", "except", "{")


class LectureStep(NamedTuple):
    """A statement with the comment above it, or a comment that stands alone."""

    prose: str  # Markdown
    code: str = ""
    line: int = 0
    remarks: str = ""  # the comment as written, where `# allow:` is looked for
    is_replay: bool = False  # whether `history` saved it

    @property
    def heading(self) -> str:
        found = _HEADING.match(self.prose)
        return found[1] if found else ""

    @property
    def asks(self) -> bool:
        return bool(self.code) and self.prose.endswith("?")


class _Row(NamedTuple):
    """A line, with those that a long string or a backslash joins to it."""

    start: int
    end: int
    tokens: list[Node]  # without the comment


def read_steps(text: str) -> list[LectureStep]:
    text = without_prompts(unix_lines(text))
    rows, replayed = list(_rows(text)), replayed_parts(text)
    closing, steps = _closing_rows(rows), list[LectureStep]()
    comments: list[str] = []
    at, line = 0, 1
    while at < len(rows):
        last = _last_row(text, rows, closing, at) if rows[at].tokens else at
        written = text[rows[at].start : rows[last].end]
        if rows[at].tokens:
            is_replay = any(rows[at].start in part for part in replayed)
            steps.append(LectureStep(_prose(comments), written.rstrip(), line, "\n".join(comments), is_replay))
            comments = []
        elif "#" in written:
            comments.append(written[written.index("#") :].rstrip())
        elif (prose := _prose(comments)) and not all(map(_HEADING.match, filter(None, prose.split("\n")))):
            steps.append(LectureStep(prose))
            comments = []
        else:  # A heading stays with what follows it.
            comments = [each for each in comments if not _FOR_MACHINES.match(each)]
        at, line = last + 1, line + written.count("\n") + 1
    return [*steps, LectureStep(prose)] if (prose := _prose(comments)) else steps


def _prose(comments: list[str]) -> str:
    """`## A title` is a heading as it stands, and a ruled line of signs parts two paragraphs."""
    lines = []
    for comment in comments:
        if re.fullmatch(r"#[-=#* ]*", comment):
            lines.append("")
        elif not _FOR_MACHINES.match(comment):
            lines.append(comment if re.match("#{2,6} ", comment) else comment[1:].removeprefix(" "))
    return "\n".join(lines).strip("\n")


def _rows(text: str) -> Iterator[_Row]:
    start, found = 0, list[Node]()
    scanned = tokens(text)
    while token := next(scanned, None):
        if token.type == "NEWLINE":
            yield _Row(start, token.start, found)
            start, found = token.end, []
        elif token.type != "COMMENT":
            found.append(token)
            if token.type == "OPEN_STRING" and "\n" in token.text:  # It would swallow the rest of the lecture.
                scanned = tokens(text, text.index("\n", token.start))
    yield _Row(start, len(text), found)


def _closing_rows(rows: list[_Row]) -> dict[int, int]:
    """For each row that opens brackets, the last row that closes one of them."""
    closing: dict[int, int] = {}
    opened: list[tuple[int, str]] = []
    for at, row in enumerate(rows):
        for token in row.tokens:
            if token.text in CLOSERS:
                opened.append((at, CLOSERS[token.text]))
            elif token.text in CLOSERS.values() and opened:
                # A block's brace also ends what a slip has left open inside it.
                while token.text == "}" and len(opened) > 1 and opened[-1][1] != "}":
                    opened.pop()
                closing[opened.pop()[0]] = at
    return closing


def _last_row(text: str, rows: list[_Row], closing: dict[int, int], first: int) -> int:
    def margin(row: _Row) -> int:
        return len(text[row.start : row.tokens[0].start].expandtabs())

    is_block = rows[first].tokens[0].type in HEADERS
    last, reach = first, closing.get(first, first)
    for at in range(first + 1, len(rows)):
        if not (row := rows[at]).tokens:
            continue
        word = row.tokens[0].text
        is_part = is_block and (margin(row) > margin(rows[first]) or word in _SEQUELS)
        if not (at <= reach or is_part or (rows[last].tokens[-1].text == "," and _follows(rows, last, at, text))):
            break
        last, reach = at, max(reach, closing.get(at, at))
    return last


def _follows(rows: list[_Row], last: int, at: int, text: str) -> bool:
    """Whether no empty line lies between two rows."""
    return all(text[row.start : row.end].strip() for row in rows[last:at])
