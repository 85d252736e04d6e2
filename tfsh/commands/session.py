"""The commands that steer the shell itself: starting afresh, going back, running a file, and leaving."""

from __future__ import annotations

import os
from typing import NoReturn

from tfsh.catalog import command
from tfsh.formats.replays import replay_file, replay_kind
from tfsh.lang.reading import is_python, python_refused
from tfsh.runtime.files import Files
from tfsh.version import __version__
from tfsh.workspace import Workspace


@command("init", example="w = var [1.0, 2.0]\ninit\nrun w.assign([5, 6])\nb = var 3.0\ninit new=true\nrun w, b")
def init(workspace: Workspace, *, new: bool = False) -> None:
    """Give every variable its initial value, in the default session. It adds no node.

    `new=true` starts only the variables that have no value yet, so those that are trained keep theirs.
    """
    workspace.context.initialize(only_new=new)


@command("reset", example="const 1\nreset\nconst 2")
def reset(workspace: Workspace) -> None:
    """Start a new, empty default graph. Names stay bound, to the nodes of the old graph.

    The old graph is freed once neither a name nor `undo` can reach it.
    """
    workspace.context.reset()


@command("undo", example="a = const 1\na = const 2\nundo\nrun a")
def undo(workspace: Workspace) -> None:
    """Take back the last statement that made nodes or bound names. What has been run stands.

    A `reset`, or a whole `source`, counts as one statement.
    """
    first, *others = workspace.undo().text.splitlines()
    workspace.context.output.log(f"took back: {first}{' ...' if others else ''}")


@command("source", example='a = const 3\nhistory "three.tfs"\nreset\nsource "three.tfs"\nrun a')
def source(workspace: Workspace, file: str) -> None:
    """Run a file here, as if its statements were typed. Paths in it are relative to its own folder.

    A .py file is run as Python, in a new graph. Its names, that graph and its last session's values stay here.
    """
    files = workspace.context.files
    if is_python(files.locate(file)):
        # A lesson, the grader and the sandbox each put narrower files in place of these.
        if workspace.run_python is None or type(files) is not Files or files.by_lesson:
            raise python_refused(file)
        return workspace.run_python(workspace, os.path.relpath(files.readable(file)))
    path = files.readable(file)
    workspace.sourced.add(os.path.realpath(path))
    return workspace.execute_file(path, file)


@command("history", example="a = const 3\nb = a * 2\nhistory")
def history(workspace: Workspace, file: str | None = None) -> str | None:
    """Show the statements that worked, or save them as a file that builds the same graph again.

    Running that file repeats no `save`, `export` or other write.
    """
    workspace.leave_out_of_history()
    if file is None:
        return "\n".join(workspace.history) or None
    files, kind = workspace.context.files, replay_kind(workspace.history, is_typed=workspace.is_typed)
    if os.path.realpath(files.locate(file)) in workspace.sourced:  # The history holds only its name.
        kind = kind._replace(recognizes=lambda path: False, advice="this session builds on it, so choose another name")
    with files.replacing(file, kind) as saved:
        saved.write(replay_file(workspace.history, is_typed=workspace.is_typed))
    return None


@command("version", example="version")
def version(workspace: Workspace) -> str:
    """Show the version of tfsh. `tf.__version__` is that of the TensorFlow which it imitates."""
    return f"tfsh {__version__}"


@command("quit", "exit", example='print "bye"\nquit\nprint "never"')
def quit_(workspace: Workspace) -> NoReturn:
    """Leave tfsh, or end a program with status 0. At the prompt, Ctrl-D does the same."""
    raise SystemExit(0)
