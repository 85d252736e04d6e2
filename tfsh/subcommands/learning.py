"""`tfsh learn` and `tfsh handin`: what a student types."""

from __future__ import annotations

import argparse
import contextlib
import sys
from pathlib import Path

from tfsh.subcommands.options import PATH_HELP, AddParser, add_lesson_option, add_word
from tfsh.workspace import Workspace


def add_words(add_parser: AddParser) -> None:
    learn = add_word(add_parser, "learn", _learn, "take a course at the prompt, from where you left off")
    learn.add_argument("path", nargs="?", type=Path, metavar="PATH", help=PATH_HELP)
    learn.add_argument("--reset", action="store_true", help="first forget all progress in these lessons")

    handin = add_word(add_parser, "handin", _handin, "write your work as one file, and say what would fail")
    handin.add_argument("path", nargs="?", type=Path, metavar="PATH", help=PATH_HELP)
    handin.add_argument("--name", help="your name or student number, as your teacher wants it; else your login name")
    add_lesson_option(handin)
    handin.add_argument("-o", "--output", type=Path, metavar="FILE", help="the file to write (handin-NAME.tfs)")


def _learn(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.shell.prompt import interact, take_piped_input
    from tfsh.tutor.course.folder import Course
    from tfsh.tutor.guide.guide import Guide

    workspace.guide = guide = Guide(workspace, Course(options.path))
    if options.reset:
        for lesson in guide.course.lessons:
            guide.progress.forget(lesson)
    with contextlib.suppress(KeyboardInterrupt):  # The replay of earlier work can be long.
        guide.go_on()
    if sys.stdin.isatty():
        interact(workspace)
    else:
        take_piped_input(workspace)
    return True


def _handin(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.folder import Course
    from tfsh.tutor.grading.handing_in import hand_in
    from tfsh.tutor.guide.progress import Progress

    course, output = Course(options.path), workspace.context.output
    progress, names = Progress(course, output.report), options.lesson
    hand_in(course, progress, workspace.commands, output, lesson_names=names, name=options.name, file=options.output)
    return True
