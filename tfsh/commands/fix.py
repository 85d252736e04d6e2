"""The `fix` command."""

from __future__ import annotations

from tfsh.catalog import command
from tfsh.diagnosis.mending import applied, changes, mended_lines
from tfsh.errors import Span
from tfsh.workspace import PROMPT, Workspace

_NO_MEND = "The last error or warning has no mend that tfsh can write. `explain` tells more about it."


@command("fix", example="fix")
def fix(workspace: Workspace) -> str | None:
    """Put the mended line of the last error or warning into the input, for you to read and enter.

    It runs nothing and changes no file.
    """
    from tfsh.lang.syntax.parser import parse

    workspace.leave_out_of_history()
    if (last := workspace.last_diagnostic) is None:
        return "There has been no error or warning yet."
    if not (made := changes(last)):
        return _NO_MEND
    source = made[0].span.source
    if source.name != PROMPT or any(change.span.source is not source for change in made):
        lines = mended_lines(made)
        return "\n".join(f"Make line {at.line} of {at.source.name} read:\n{text}" for at, text in lines)
    # The statements before the first one at fault have run, and must not run twice.
    first = min(span.start for span in (made[0].span, last.span) if span and span.source is source)
    starts = [each.start for each in parse(source, workspace.commands).children if each.start <= first]
    text = applied(Span(source, max(starts, default=0), len(source.text)), made).rstrip()
    if workspace.type_ahead is None:
        return text
    workspace.type_ahead(text)
    return None
