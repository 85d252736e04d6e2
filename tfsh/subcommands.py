"""`tfsh learn` and `tfsh course`: the words that may stand first on the command line."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from tfsh.errors import TfshError
from tfsh.workspace import Workspace


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options. Their `act` takes a workspace and the options, and says whether all went well."""
    parser = argparse.ArgumentParser(prog="tfsh", allow_abbrev=False)
    words = parser.add_subparsers(required=True)

    course = words.add_parser("course", description="Write, test and hand out a course.")
    actions = course.add_subparsers(required=True, metavar="{new,test,build}")
    test = _add(actions.add_parser, "test", _test, "prove that each solution passes and each wrong answer fails")
    test.add_argument("path", nargs="?", type=Path, metavar="PATH", help=_PATH_HELP)
    return parser.parse_args(arguments)


_PATH_HELP = "a lesson's file or a course's folder; without it, the built-in course"


def perform(workspace: Workspace, options: argparse.Namespace) -> bool:
    try:
        return options.act(workspace, options)
    except TfshError as error:
        workspace.report(error)
        return False


def _add(
    add_parser: Callable[..., argparse.ArgumentParser],
    word: str,
    act: Callable[[Workspace, argparse.Namespace], bool],
    purpose: str,
) -> argparse.ArgumentParser:
    parser = add_parser(word, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False)
    parser.add_argument("--plain", action="store_true", help="print plain text, even on a terminal")
    parser.set_defaults(act=act)
    return parser


def _test(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.proving import prove_course

    return prove_course(options.path, workspace.commands, workspace.context.output)
