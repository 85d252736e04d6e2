"""The prompt: read an input, execute it, report what went wrong, and go round again."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable

from tfsh.api import public_face
from tfsh.decoding import decode
from tfsh.display.terminal import is_dumb
from tfsh.display.view import QUIET, Line, View, wrap
from tfsh.errors import TfshError
from tfsh.lang.reading import as_program
from tfsh.lang.syntax.layout import LaidOutTokens
from tfsh.lang.syntax.parser import is_unfinished
from tfsh.lang.syntax.transcripts import CONTINUATION, PROMPT, without_prompts
from tfsh.output import flush_stdout
from tfsh.shell.output import ShellOutput
from tfsh.version import __version__
from tfsh.workspace import Workspace

_MOST_OFFERS = 3
_PART_OF_A_BLOCK = rb"[\s#]|\xc2\xa0|\.\.\.|(else|elif|catch|except)\b"

_FIRST_STEPS = (
    ("x = placeholder f32", "a node, with no value yet"),
    ("y = x * 2 + 1", "more nodes; nothing is computed"),
    ("draw y", "see the graph"),
    ("run y feed x=3", "compute it"),
)


def interact(workspace: Workspace) -> int:
    """Take statements from the terminal until Ctrl-D, and give the exit status."""
    if not workspace.history and not workspace.names and not workspace.guide:
        workspace.context.output.show(Welcome())
    if isinstance(workspace.context.output, ShellOutput):
        workspace.context.output.pages = True
    edit, offered = _reader(workspace), set[str]()
    while True:
        try:
            flush_stdout()
            if (text := _read(workspace, edit)).strip():
                before = workspace.last_diagnostic
                _enter(workspace, text)
                if workspace.last_diagnostic is not before:
                    _offer_explanation(workspace, offered)
        except KeyboardInterrupt:
            continue
        except EOFError:
            return 0


def take_piped_input(workspace: Workspace) -> None:
    """Treat a pipe's lines as typed, going on after an error as the prompt does.

    A block with a colon may hold empty lines here, so it ends only at a line that is no part of it.
    """
    data, in_block = b"", False
    for line in sys.stdin.buffer:
        if in_block and not re.match(_PART_OF_A_BLOCK, line):
            _enter(workspace, data)
            data = b""
        data += line
        text = without_prompts(decode(data).text.rstrip("\r\n"))
        layout = LaidOutTokens(text, workspace.commands)
        is_open = is_unfinished(f"{text}\n" if layout.open_blocks else text, workspace.commands)
        in_block = bool(layout.open_blocks) and not is_open
        if not (is_open or in_block):
            _enter(workspace, data)
            data = b""
        flush_stdout()
    _enter(workspace, data)


def _enter(workspace: Workspace, typed: str | bytes) -> None:
    try:
        text = typed if isinstance(typed, str) else as_program(typed, "<stdin>")
    except TfshError as error:
        workspace.report(error)
        return
    if public_face(workspace, is_piped=isinstance(typed, bytes)).enter(text) == "quit":
        raise SystemExit(0)


def _offer_explanation(workspace: Workspace, offered: set[str]) -> None:
    """Only after the first few kinds of report: by then it is known, and would be nagging."""
    from tfsh.diagnosis.mending import changes

    last = workspace.last_diagnostic
    if last and "fix" not in offered and changes(last):
        offered.add("fix")
        workspace.context.output.log("(type `fix` to get the mended line, or `explain` for the idea behind this)")
    elif last and last.name not in offered and len(offered) < _MOST_OFFERS:
        offered.add(last.name)
        workspace.context.output.log("(type `explain` for the idea behind this, with examples)")


def _read(workspace: Workspace, edit: Callable[[], str]) -> str:
    """After a fault in the editor, the next input is read without it, so that the work can still be saved."""
    try:
        return edit()
    except EOFError:
        raise
    except Exception as fault:
        workspace.report(fault)
        return _read_lines(workspace)


def _reader(workspace: Workspace) -> Callable[[], str]:
    if is_dumb() or not (sys.stdout.isatty() or sys.stderr.isatty()):
        return lambda: _read_lines(workspace)
    from tfsh.shell.editor import Editor

    return Editor(workspace, PROMPT, CONTINUATION).read


def _read_lines(workspace: Workspace) -> str:
    """For a terminal that cannot move its cursor."""
    try:
        text = input(PROMPT)
        while not public_face(workspace).is_complete(text):
            text += "\n" + input(CONTINUATION)
    except (KeyboardInterrupt, EOFError):
        print()
        raise
    except UnicodeDecodeError:
        workspace.context.output.log(f"that line is not {sys.stdin.encoding} text, so it was left out")
        return ""
    return text


class Welcome(View):
    """The first screen. It is spelled out here, because gathering the commands would delay the prompt."""

    def lines(self, width: int) -> list[Line]:
        lines: list[Line] = [
            [(f"tfsh {__version__}", "bold"), (": build a tensor graph, look at it, run it. Try:", "")]
        ]
        lines += [[(f"  {code:<21}", "cyan"), (f"# {remark}", QUIET)] for code, remark in _FIRST_STEPS]
        lines.append([("New to this? Type ", ""), ("lesson", "bold cyan"), (" for a guided course.", "")])
        lines.append([("help", "bold cyan"), (" lists the commands. Tab completes. Ctrl-D leaves.", "")])
        return [part for line in [*lines, []] for part in wrap(line, width, 2)]
