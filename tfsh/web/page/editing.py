"""What the page's editors ask about a text. The page counts places in UTF-16 units, as JavaScript does."""

from __future__ import annotations

import base64
from typing import Any

from tfsh.errors import Diagnostic, Source, Span, TfshError
from tfsh.workspace import PROMPT, Workspace


def read(workspace: Workspace, text: str, python: bool) -> dict[str, Any]:
    """The text's colours, as places with a style, and its first mistake of syntax. Nothing is run."""
    from tfsh.display.code import highlight
    from tfsh.lang.syntax.parser import parse

    if python:
        return {"colours": [], "problem": _python_problem(text)}
    try:
        parse(Source(text, PROMPT), workspace.commands)
        problem = None
    except TfshError as error:
        problem = marked(error.diagnostic)
    colours, at = [], 0
    for line in highlight(text, workspace.commands):
        for piece, style in line:
            start, at = at, at + _units(piece)
            colours += [(start, at, style)] * bool(style and piece)
        at += 1
    return {"colours": colours, "problem": problem}


def _python_problem(text: str) -> dict[str, Any] | None:
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        start = sum(len(line) + 1 for line in text.split("\n")[: (error.lineno or 1) - 1]) + (error.offset or 1) - 1
        span = Span(Source(text), min(start, len(text)), min(start + 1, len(text)))
        return marked(Diagnostic("error", "syntax", error.msg, span))
    except (MemoryError, RecursionError):  # Running it will say so.
        pass
    return None


def next_line(workspace: Workspace, text: str) -> dict[str, Any]:
    """What Enter does at the prompt: run the text, or begin another line."""
    from tfsh.editing.indenting import indent_after
    from tfsh.lang.syntax.parser import is_unfinished

    goes_on = is_unfinished(text, workspace.commands)
    return {"goesOn": goes_on, "indent": indent_after(text) if goes_on else ""}


def offers(workspace: Workspace, before: str, after: str) -> dict[str, Any]:
    from tfsh.editing.completion import complete

    word, found = complete(workspace, before, after)
    return {"word": word, "offers": found}


def decode(name: str, data: str) -> str:
    """A program's text, however an editor saved it."""
    from tfsh.lang.reading import as_program, unix_lines

    return unix_lines(as_program(base64.b64decode(data), name))


def marked(diagnostic: Diagnostic) -> dict[str, Any]:
    """A diagnostic for an editor: its place in a text, and the changes to that text which mend it."""
    from tfsh.diagnosis.mending import changes

    span, made = diagnostic.span, changes(diagnostic)
    is_here = span and all(change.span.source is span.source for change in made)
    return {
        "severity": diagnostic.severity,
        "name": diagnostic.name,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "place": span and {"file": span.source.name, "text": span.source.text, **_range(span)},
        "mend": [{**_range(change.span), "insert": change.text} for change in made if is_here],
        "certain": bool(diagnostic.suggestion and diagnostic.suggestion.certain),
    }


def _range(span: Span) -> dict[str, int]:
    start = _units(span.source.text[: span.start])
    return {"from": start, "to": start + _units(span.text)}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
