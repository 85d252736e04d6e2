"""Lays out an error or a warning: its heading, the source lines with the places marked, notes, help and mend."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator
from typing import Literal

from tfsh.diagnosis.mending import changes, mended_lines
from tfsh.display import view
from tfsh.display.view import View, columns, escape, wrap
from tfsh.errors import Diagnostic, Label

Style = Literal["error", "warning", "message", "margin", "source", "label", "note", "help", ""]
Line = list[tuple[str, Style]]

_MOST_LABELS = 7
_MOST_PLACES = 4
_NARROWEST_WINDOW = 40
_TAB = "    "
_CUT = "..."


class QuietReport(View):
    """A report shown again, quietly, above its explanation."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic

    def lines(self, width: int) -> list[view.Line]:
        styles = {"error": view.WRONG, "warning": view.HEADING, "margin": view.QUIET}
        lines = ([(text, styles.get(role, "")) for text, role in line] for line in layout(self.diagnostic, width))
        return [*(part for line in lines for part in wrap(line, width, 6)), []]


def as_text(diagnostic: Diagnostic, width: int = 100) -> str:
    return "\n".join("".join(text for text, _ in line).rstrip() for line in layout(diagnostic, width))


def layout(diagnostic: Diagnostic, width: int = 100) -> list[Line]:
    """The report as lines of (text, style) pieces. Source lines are cut to the width; other text is not wrapped."""
    kind = f"{diagnostic.kind}: " if diagnostic.kind else ""
    title = f"{diagnostic.severity}[{diagnostic.name}]"
    lines = _paragraph(title, diagnostic.severity, kind + diagnostic.message, "message")
    places = _places(diagnostic)
    margin = max((len(str(labels[0].span.line)) for labels in places), default=0)
    for index, labels in enumerate(places):
        arrow = ":::" if index else "-->"
        lines.append([(f"{' ' * margin}{arrow} ", "margin"), (_printable(str(labels[0].span)), "")])
        lines += _excerpt(labels, margin, width, "label" if index else diagnostic.severity)
    for note in diagnostic.notes:
        lines += _paragraph("note", "note", note, "")
    if diagnostic.help:
        lines += _paragraph("help", "help", diagnostic.help, "")
    return [*lines, *_mended(diagnostic, width)]


def _mended(diagnostic: Diagnostic, width: int) -> Iterator[Line]:
    """The lines that the suggestion changes, as they would read."""
    title = "fix" if diagnostic.suggestion and diagnostic.suggestion.certain else "perhaps"
    own = diagnostic.span
    for place, text in mended_lines(changes(diagnostic))[:_MOST_PLACES]:
        heading = title
        if text.endswith(f"\n{place.text}"):
            heading += f", before line {place.line}"
        elif own is None or place.source is not own.source or not place.start <= own.start <= place.end:
            heading += f", on line {place.line}"
        if heading != title:
            heading += f" of {_printable(place.source.name)}" * (own is None or own.source.name != place.source.name)
        old = place.text.split("\n")
        new = [line for line in text.split("\n") if line not in old] or ["(leave it out)"]
        for index, line in enumerate(textwrap.dedent("\n".join(new[:_MOST_PLACES])).split("\n")):
            change = max(len(os.path.commonprefix([line.lstrip(), each.lstrip()])) for each in old)  # noqa: RUF071
            shown = _printable(_window(line, change, max(width - len(heading) - 2, _NARROWEST_WINDOW))[0])
            lead: Line = [(" " * (len(heading) + 2), "")] if index else [(heading, "help"), (": ", "")]
            yield [*lead, (shown, "source")]


def _printable(text: str) -> str:
    return escape(text.replace("\t", _TAB).replace("\xa0", " "))


def _paragraph(title: str, title_style: Style, text: str, style: Style) -> list[Line]:
    first, *others = map(_printable, text.split("\n"))
    return [[(title, title_style), (": ", ""), (first, style)], *([("      " + line, style)] for line in others)]


def _places(diagnostic: Diagnostic) -> list[list[Label]]:
    """The labels, grouped by source line. The diagnostic's own line is first, and its own span first in that."""
    own = [Label(diagnostic.span, "")] if diagnostic.span else []
    places: dict[object, list[Label]] = {}
    for label in [*own, *diagnostic.labels[:_MOST_LABELS]]:
        places.setdefault((label.span.source, label.span.line), []).append(label)
    return list(places.values())[:_MOST_PLACES]


def _excerpt(labels: list[Label], margin: int, width: int, style: Style) -> Iterator[Line]:
    first = labels[0].span
    if any(label.text and first.start <= label.span.start < first.end for label in labels[1:]) and not labels[0].text:
        labels = labels[1:]  # The operands are marked in place of the whole expression.
    labels = sorted(labels, key=lambda label: label.span.start)
    text, shift = _window(first.line_text, labels[0].span.column - 1, max(width - margin - 3, _NARROWEST_WINDOW))
    marks = []
    for label in labels:
        start = min(label.span.column - 1 - shift, len(text))
        marked = text[start : start + label.span.end - label.span.start]
        marks.append((columns(_printable(text[:start])), max(1, columns(_printable(marked))), _printable(label.text)))
    carets = ""
    for column, length, _ in marks:
        carets = carets.ljust(column).ljust(column + length, "^")
    gutter: tuple[str, Style] = (f"{' ' * margin} | ", "margin")
    yield [(f"{first.line:>{margin}} | ", "margin"), (_printable(text), "source")]
    yield [gutter, (carets, style), (f" {marks[-1][2]}", "label")]
    for column, _, remark in reversed(marks[:-1]):
        if remark:
            yield [gutter, (" " * column + remark, "label")]


def _window(line: str, position: int, width: int) -> tuple[str, int]:
    """The part of a long line around a position, and how far its characters have moved to the left."""
    if len(line) <= width:
        return line, 0
    start = max(0, min(position - width // 3, len(line) - width + len(_CUT)))
    head = _CUT if start else ""
    shown = head + line[start:]
    return (shown if len(shown) <= width else shown[: width - len(_CUT)] + _CUT), start - len(head)
