"""What the subcommands' parsers have in common."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from tfsh.workspace import Workspace

AddParser = Callable[..., argparse.ArgumentParser]

PATH_HELP = "a lesson's file or a course's folder; without it, the built-in course"
COURSE_HELP = "the teacher's copy, or the word built-in"


def add_word(
    add_parser: AddParser, word: str, act: Callable[[Workspace, argparse.Namespace], bool], purpose: str
) -> argparse.ArgumentParser:
    """The parser's default `misuse` may be set to a function that says what is wrong with the options, if anything."""
    parser = add_parser(word, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False)
    parser.add_argument("--plain", action="store_true", help="print plain text, even on a terminal")
    parser.add_argument("--debug", action="store_true", help="show Python's traceback for a fault in tfsh itself")
    parser.set_defaults(act=act, parser=parser, misuse=lambda options: "")
    return parser


def add_lesson_option(parser: argparse.ArgumentParser) -> None:
    purpose = "only this lesson, by its number or name; it may be given several times"
    parser.add_argument("--lesson", action="append", default=[], metavar="NAME", help=purpose)


def file_of(form: str, may_print: bool = False) -> Callable[[str], Path]:
    """The suffix is required, or else `--csv *.tfs` would take the first submission for its file."""

    def checked(name: str) -> Path:
        if (may_print and name == "-") or name.lower().endswith(f".{form}"):
            return Path(name)
        advice = f"; to print the grades, put --{form} last" if may_print else ""
        raise argparse.ArgumentTypeError(f"{name!r} does not end in .{form}{advice}")

    return checked
