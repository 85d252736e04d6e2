"""A lecture's hand-out: Markdown with the prose, and each statement above what it showed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from tfsh.display.code import printable
from tfsh.display.markdown import fenced, parser
from tfsh.display.view import text_of
from tfsh.runtime.writing import Kind, replacing
from tfsh.tutor.lecture.talk import Talk
from tfsh.tutor.lecture.transcript import Transcript

_NOTES = Kind("the lecture's notes")
_WIDTH = 80
_CODE_OR_TAG = re.compile(r"(?s)\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<(?=[A-Za-z/!?])")


def write_notes(talk: Talk, path: Path) -> None:
    """The whole lecture is played, and writes no file of its own."""
    text = "\n\n".join(_blocks(talk)) + "\n"
    with replacing(path, _NOTES) as file:
        file.write(text.encode(errors="backslashreplace"))


def _blocks(talk: Talk) -> Iterator[str]:
    quiet: list[str] = []  # Statements that show nothing share a block with the next.
    for step in talk.output.track(talk.steps):
        if step.prose:
            yield from [fenced("\n".join(quiet))] * bool(quiet)
            yield _as_on_screen(_printable(step.prose))
            quiet = []
        quiet += [_printable(step.code)] * bool(step.code)
        transcript, has_quit = Transcript(_WIDTH), False
        try:
            if not talk.advance(transcript, may_write=False):
                raise KeyboardInterrupt
        except SystemExit:
            has_quit = True
        if shown := "\n".join(text_of(line).rstrip() for line in transcript.lines).strip("\n"):
            yield from (fenced("\n".join(quiet)), fenced(shown, "output"))
            quiet = []
        if has_quit:
            break
    yield from [fenced("\n".join(quiet))] * bool(quiet)


def _printable(text: str) -> str:
    return "\n".join(text_of(printable([(line, "")])) for line in text.split("\n"))


def _as_on_screen(prose: str) -> str:
    """There, `<tf.Tensor ...>` is text and no tag, and a block of code ends with its comment."""
    lines = prose.split("\n")
    for token in parser().parse(prose):
        first, end = token.map or (0, 0)
        if token.type in ("paragraph_open", "heading_open", "tr_open"):
            text = _CODE_OR_TAG.sub(lambda found: "&lt;" if found[0] == "<" else found[0], "\n".join(lines[first:end]))
            lines[first:end] = text.split("\n")
        elif token.type == "fence" and not token.level and not _closes(lines[first + 1 : end], token.markup):
            lines.append(token.markup)
    text = "\n".join(lines)
    return text.replace("<", "&lt;") if _has_html(text) else text


def _closes(lines: list[str], fence: str) -> bool:
    return bool(lines and re.fullmatch(rf" {{0,3}}{fence}+ *", lines[-1]))


def _has_html(text: str) -> bool:
    """To a reader that knows no formulas, and perhaps no tables."""
    readers = MarkdownIt("commonmark"), MarkdownIt("commonmark").enable("table")
    blocks = [token for reader in readers for token in reader.parse(text)]
    return any(each.type.startswith("html") for token in blocks for each in (token, *(token.children or ())))
