"""Writes docs/errors.md from the pages that `explain` shows. Run it after adding or changing a page."""

from __future__ import annotations

import contextlib
import io
import re
import tempfile
from pathlib import Path

from tfsh.advice.explanations import Page, page, page_names
from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshError

TARGET = Path(__file__).parent.parent / "docs" / "errors.md"

_OPENING = """\
# Errors and warnings

<!-- Written by scripts/write_errors_page.py from tfsh/advice/pages. Edit those. -->

Each report starts with a name in brackets, such as `error[missing-feed]`, which never changes. An error then has
its kind, the exception class that TensorFlow or Python would raise. The report marks the operands, says where
each was made, and says what to do, often with [the corrected line](prompt.md#fix-a-line). `explain` shows the last
report again with its page, and `explain missing-feed` shows any page."""


def is_error(entry: Page) -> bool:
    """Whether the page's wrong example stops, as opposed to going on with a warning."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, text in entry.files.items():
            Path(name).write_text(text, encoding="utf-8")
        try:
            open_workspace(PlainOutput(io.StringIO(), io.StringIO(), width=100)).execute(entry.example("Wrong"))
        except TfshError:
            return True
    return not entry.example("Wrong")


def section(entry: Page, fails: bool) -> str:
    text = re.sub(r"(?m)^## (\w+)$", r"\1:", entry.text)
    if entry.files:
        text = text.replace("```tfsh", "```text")  # A tfsh block in the docs runs in an empty folder.
    elif fails:
        text = re.sub(r"(?ms)(^Wrong:$.*?^```tfsh)", r"\1 error", text, count=1)
    return f"### {entry.name}\n\n**{entry.title}.** {text}"


def document() -> str:
    groups: dict[bool, list[Page]] = {True: [], False: []}
    for entry in map(page, page_names()):
        groups[is_error(entry)].append(entry)
    tables, sections = [], []
    for fails, word in ((True, "error"), (False, "warning")):
        rows = [f"| [{entry.name}](#{entry.name}) | {entry.title} |" for entry in groups[fails]]
        tables.append("\n".join([f"| {word} | meaning |", "|---|---|", *rows]))
        sections += [f"## {word.capitalize()}s", *(section(entry, fails) for entry in groups[fails])]
    return "\n\n".join([_OPENING, *tables, *sections]) + "\n"


if __name__ == "__main__":
    TARGET.write_text(document(), encoding="utf-8")
