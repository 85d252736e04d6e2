"""The lines under the prompt: the signature of the call being typed, and the state of the workspace."""

from __future__ import annotations

from inspect import Parameter

from tfsh.display.view import QUIET, Line, clip, columns, escape, width_of, wrap
from tfsh.graph.wording import counted
from tfsh.runtime.hardware import is_installed
from tfsh.workspace import Workspace

_HINTS = "Tab completes, Ctrl-R searches, Ctrl-D leaves"
_MOST_SIGNATURE_LINES = 3
_LONGEST_READ = 5_000


def status_line(workspace: Workspace, width: int) -> Line:
    """The default graph's size, where unpinned nodes run, and what a lesson has put in `workspace.status`."""
    context = workspace.context
    placer = context.session.placer
    # Looking for a GPU means loading CuPy, which is too slow for a toolbar. The first run does that.
    is_known = placer.placed or context.hardware.preferred or not is_installed("cupy")
    named = placer.default.short_name if is_known else "GPU, if any"
    facts = f"{counted(len(context.graph.operations), 'node')} | {named}"
    room = width - len(facts) - 4
    if status := escape(workspace.status):
        return [(facts + " | ", QUIET), (clip(status, room), "bold")]
    return [(facts + (_HINTS.rjust(room + 3) if columns(_HINTS) <= room else ""), QUIET)]


def signature_lines(workspace: Workspace, before: str, width: int) -> list[Line]:
    """The open call's parameters, with the one at the cursor marked. Nothing if no call is open."""
    if not 0 < len(before) <= _LONGEST_READ:
        return []
    from tfsh.display.usage import call_usage, command_usage
    from tfsh.editing.cursor import open_call, statement_so_far

    statement = statement_so_far(workspace, before)
    call = open_call(workspace, statement)
    if call is None or (call.command and len(statement) == 1 and not before.endswith(" ")):
        return []
    if call.command:
        line = command_usage(call.name, call.command)
    else:
        positional = [each for each in call.signature.parameters.values() if each.kind <= Parameter.VAR_POSITIONAL]
        if positional and positional[-1].kind is Parameter.VAR_POSITIONAL:
            positional += positional[-1:] * call.position
        by_place = positional[call.position].name if call.position < len(positional) and not call.given else ""
        line = call_usage(call.name, call.signature, marked=call.keyword or by_place)
    return [line] if width_of(line) < width else wrap(line, width - 1, 2)[:_MOST_SIGNATURE_LINES]
