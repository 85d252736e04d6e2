"""`tfsh present`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfsh.subcommands.options import AddParser, add_word
from tfsh.workspace import Workspace


def add_words(add_parser: AddParser) -> None:
    present = add_word(add_parser, "present", _present, "play a script as a lecture, one statement at a time")
    present.add_argument("file", type=Path, metavar="FILE.tfs", help="its comments are the prose")
    present.add_argument("--notes", type=Path, metavar="FILE.md", help="write the hand-out, and give no talk")


def _present(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.shell.lecture import present

    return present(workspace, options.file, options.notes)
