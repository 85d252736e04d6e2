"""The views' styles in prompt_toolkit's words, and the highlighting of what is being typed."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer

from tfsh.catalog import Command
from tfsh.display.view import Line

# The terminal's own colours and no backgrounds, so that light and dark themes both work.
PROMPT_STYLES = (
    ("prompt", "bold ansigreen"),
    ("prompt-continuation", "ansigreen"),
    ("auto-suggestion", "ansibrightblack"),
    ("aborting", "ansibrightblack"),
    ("exiting", "noinherit"),
    ("bottom-toolbar", "noreverse"),
    ("completion-menu", "bg:default fg:default"),
    ("completion-menu.completion.current", "bg:default fg:default reverse"),
    ("completion-menu.meta.completion", "bg:default ansibrightblack"),
    ("completion-menu.meta.completion.current", "bg:default fg:default"),
    ("scrollbar.background", "bg:default"),
    ("scrollbar.button", "bg:default fg:default reverse"),
)

_LONGEST_HIGHLIGHTED = 20_000


def fragments(line: Line) -> StyleAndTextTuples:
    return [(" ".join(map(_translated, style.split())), text) for text, style in line]


def _translated(word: str) -> str:
    if word in ("bold", "italic", "underline", "reverse"):
        return word
    return "ansibrightblack" if word == "dim" else "ansi" + word.replace("_", "")


class Highlighter(Lexer):
    def __init__(self, commands: Mapping[str, Command]) -> None:
        self._commands = commands

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        # The first, empty prompt must not wait for the grammar, nor a key press for a huge paste.
        if not 0 < len(document.text) <= _LONGEST_HIGHLIGHTED:
            return lambda number: [("", document.lines[number])]
        from tfsh.display.code import highlight

        lines = highlight(document.text, self._commands)
        return lambda number: fragments(lines[number])
