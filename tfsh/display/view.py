"""What every view is made of: lines of styled text that fit a width.

A view gives the same characters to a pipe and to a terminal; the terminal adds colour. Data is
never read as markup, and control characters in it are shown as escapes.
"""

from __future__ import annotations

import unicodedata

# Some text and its style: words such as ``bold cyan``, from the terminal's own 16 colours.
Piece = tuple[str, str]
Line = list[Piece]

NAME = "bold"  # a shell name
OP = "cyan"
TYPE = "green"
VARIABLE = "magenta"
FED = "blue"
DEVICE = "yellow"
HEADING = "bold"
QUIET = "dim"
WRONG = "bold red"

WIDEST_PROSE = 88  # Longer lines are hard to read, however wide the window.

# Each stand-in is one column wide, like the character it replaces, so a layout holds in both forms.
_STAND_INS = {
    "─": "-", "│": "|", "━═": "=", "┃║": "#", "╌": ".", "╎": ":", "▼▽↓": "v", "▲△↑": "^", "→▶": ">", "←": "<",
    "…": "~", "·": "-", "×": "x", "µ": "u", "█▉▊▋▌": "#", "▍▎▏": "|", "✓": "*", "✗": "x",
    "┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛┣┫┳┻╋┯┷┰┸╔╗╚╝╤╧": "+",
    "░": ".", "▒": "+", "▓": "*", "▀": '"', "▁▂▃▄": "_", "▅▆▇": "=", "•": "o",
    "".join(map(chr, range(0x2801, 0x2900))): "*",  # Braille, which plots use for dots
}  # fmt: skip
_ASCII = {ord(character): plain for characters, plain in _STAND_INS.items() for character in characters}


class View:
    """Something to show. A subclass gives `lines`, each at most `width` columns wide."""

    is_paged = False  # at the prompt, when it is taller than the window

    def lines(self, width: int) -> list[Line]:
        raise NotImplementedError

    def plain(self, width: int, unicode: bool = True) -> str:
        text = "\n".join(text_of(line).rstrip() for line in self.lines(width))
        return text if unicode else to_ascii(text)


class Composite(View):
    """Lines with other views among them. A screen shows each in its own way, so that a table stays a table."""

    def parts(self, width: int) -> list[Line | View]:
        raise NotImplementedError

    def lines(self, width: int) -> list[Line]:
        blocks = (part.lines(width) if isinstance(part, View) else [part] for part in self.parts(width))
        return [line for block in blocks for line in block]


def text_of(line: Line) -> str:
    return "".join(text for text, _ in line)


def columns(text: str) -> int:
    """How many columns of a terminal the text fills."""
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def _columns_of(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def width_of(line: Line) -> int:
    return columns(line[0][0] if len(line) == 1 else text_of(line))


def escape(text: str) -> str:
    """The text with every control character written out, so that data cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def to_ascii(text: str) -> str:
    """The text for a terminal that lacks Unicode, in the same number of columns."""
    text = text.translate(_ASCII)
    return text if text.isascii() else "".join(c if c.isascii() else "?" * _columns_of(c) for c in text)


def clip(text: str, width: int) -> str:
    """The text, ending in an ellipsis if it had to be cut to fit."""
    return text if columns(text) <= width else text[: _fitting(text, width - 1)] + "…"


def _fitting(text: str, width: int) -> int:
    """How many of the first characters fit."""
    for count, character in enumerate(text):
        width -= _columns_of(character)
        if width < 0:
            return count
    return len(text)


def wrap(line: Line, width: int, indent: int = 0) -> list[Line]:
    """Break a line between words or the parts of a name, or anywhere if it must. Later lines are indented."""
    if width_of(line) <= width:
        return [line]
    text, lines, start = text_of(line), list[Line](), 0
    while start < len(text):
        margin = indent if lines else 0
        end = start + max(1, _fitting(text[start : start + 4 * width], width - margin))
        if end < len(text) and text[end] != " ":
            end = _break_before(text, start, end)
        lines.append([(" " * margin, ""), *_between(line, start, start + len(text[start:end].rstrip()))])
        start = end
        while text[start : start + 1] == " ":
            start += 1
    return lines


def _break_before(text: str, start: int, end: int) -> int:
    humps = (at for at in range(end, start + 1, -1) if text[at].isupper() and text[at - 1].islower())
    marks = (text.rfind(mark, start + 1, end) + 1 for mark in " /_")
    return next(filter(None, marks), None) or next(humps, end)


def _between(line: Line, start: int, end: int) -> Line:
    part, offset = [], 0
    for text, style in line:
        if offset < end and offset + len(text) > start:
            part.append((text[max(0, start - offset) : end - offset], style))
        offset += len(text)
    return part
