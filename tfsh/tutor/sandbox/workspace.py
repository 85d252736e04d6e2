"""The workspace of a sandboxed program."""

from __future__ import annotations

from collections.abc import Mapping

from tfsh.catalog import Command
from tfsh.output import Output
from tfsh.runtime.files import Files
from tfsh.tutor.steering import OF_LESSONS, muted
from tfsh.workspace import Workspace


def sandboxed_workspace(output: Output, commands: Mapping[str, Command], files: Files) -> Workspace:
    """The commands of lessons do nothing in it: they would show solutions, and read and write progress."""
    workspace = Workspace(output, muted(commands, OF_LESSONS, _ignore))
    workspace.context.files = files
    return workspace


def _ignore(workspace: Workspace, *values: object, **options: object) -> None:
    workspace.context.output.log("note: the commands of lessons do nothing in the sandbox")
