"""`tfsh learn`, `course`, `handin` and `grade`: the words that may stand first on the command line."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tfsh.errors import TfshError
from tfsh.graph.wording import shell_word
from tfsh.tutor.sandbox.allowance import add_allowance_options, allowance_of
from tfsh.workspace import Workspace

_PATH_HELP = "a lesson's file or a course's folder; without it, the built-in course"
_LESSON_HELP = "only this lesson, by its number or name; it may be given several times"


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options. Their `act` takes a workspace and the options, and says whether all went well."""
    parser = argparse.ArgumentParser(prog="tfsh", allow_abbrev=False)
    words = parser.add_subparsers(required=True)

    learn = _add(words.add_parser, "learn", _learn, "take a course at the prompt, from where you left off")
    learn.add_argument("path", nargs="?", type=Path, metavar="PATH", help=_PATH_HELP)
    learn.add_argument("--reset", action="store_true", help="first forget all progress in these lessons")

    course = words.add_parser("course", description="Write, test and hand out a course.")
    actions = course.add_subparsers(required=True, metavar="{new,copy,test,build}")
    new = _add(actions.add_parser, "new", _new, "write a working example to start from")
    new.add_argument("folder", type=Path, metavar="DIR")
    copy = _add(actions.add_parser, "copy", _copy, "begin a course of your own from another, solutions and all")
    copy.add_argument("source", type=Path, metavar="SRC", help="a course's folder, or the word built-in")
    copy.add_argument("folder", type=Path, metavar="DIR")
    build = _add(actions.add_parser, "build", _build, "make the students' copy, with no solutions or hidden checks")
    build.add_argument("source", type=Path, metavar="SRC", help="a lesson's file, a course's folder, or built-in")
    build.add_argument("out", type=Path, metavar="OUT", help="the folder to hand out")
    test = _add(actions.add_parser, "test", _test, "prove that each solution passes and each wrong answer fails")
    test.add_argument("path", nargs="?", type=Path, metavar="PATH", help=_PATH_HELP)

    handin = _add(words.add_parser, "handin", _handin, "write your work as one file, and say what would fail")
    handin.add_argument("path", nargs="?", type=Path, metavar="PATH", help=_PATH_HELP)
    handin.add_argument("--name", help="your name or student number, as your teacher wants it; else your login name")
    handin.add_argument("--lesson", action="append", default=[], metavar="NAME", help=_LESSON_HELP)
    handin.add_argument("-o", "--output", type=Path, metavar="FILE", help="the file to write (handin-NAME.tfs)")

    grade = _add(words.add_parser, "grade", _grade, "replay each submission in a sandbox, and give it points")
    grade.add_argument("path", type=Path, metavar="COURSE", help="the teacher's copy, or the word built-in")
    grade.add_argument("submissions", nargs="+", type=Path, metavar="SUBMISSION", help="a file, or a folder of them")
    grade.add_argument("--lesson", action="append", default=[], metavar="NAME", help=_LESSON_HELP)
    for form in ("csv", "json"):
        purpose = f"write the grades as {form.upper()}; with no FILE, in place of the table"
        grade.add_argument(f"--{form}", nargs="?", const="-", type=_file_of(form), metavar=f"FILE.{form}", help=purpose)
    add_allowance_options(grade, "one statement of a hand-in, or one task of a script,")

    present = _add(words.add_parser, "present", _present, "play a script as a lecture, one statement at a time")
    present.add_argument("file", type=Path, metavar="FILE.tfs", help="its comments are the prose")
    present.add_argument("--notes", type=Path, metavar="FILE.md", help="write the hand-out, and give no talk")

    options = parser.parse_args(arguments)
    if options.act is _grade and options.csv == options.json == "-":
        grade.error("--csv and --json cannot both go to standard output: give one of them a file")
    return options


def _file_of(form: str) -> Callable[[str], str]:
    """The suffix is required, or else `--csv *.tfs` would replace the first submission."""

    def checked(name: str) -> str:
        if name == "-" or name.lower().endswith(f".{form}"):
            return name
        raise argparse.ArgumentTypeError(f"{name!r} does not end in .{form}; to print the grades, put --{form} last")

    return checked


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
    parser.add_argument("--debug", action="store_true", help="show Python's traceback for a fault in tfsh itself")
    parser.set_defaults(act=act)
    return parser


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


def _new(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.copies import write_example

    _list_written(workspace, write_example(options.folder), options.folder)
    return True


def _copy(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.copies import copy_course

    _list_written(workspace, copy_course(options.source, options.folder), options.folder)
    return True


def _present(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.shell.lecture import present

    return present(workspace, options.file, options.notes)


def _build(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.copies import build_students_copy

    _list_written(workspace, build_students_copy(options.source, options.out, workspace.commands), options.out)
    return True


def _list_written(workspace: Workspace, lines: list[str], folder: Path) -> None:
    for line in lines:
        workspace.context.output.print(line)
    workspace.context.output.print(f"to take it: tfsh learn {shell_word(str(folder))}")


def _test(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.proving import prove_course

    return prove_course(options.path, workspace.commands, workspace.context.output)


def _handin(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.folder import Course
    from tfsh.tutor.grading.handing_in import hand_in
    from tfsh.tutor.guide.progress import Progress

    course, output = Course(options.path), workspace.context.output
    progress, names = Progress(course, output.report), options.lesson
    hand_in(course, progress, workspace.commands, output, lesson_names=names, name=options.name, file=options.output)
    return True


def _grade(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.grading.assignment import Assignment, teachers_course
    from tfsh.tutor.grading.grader import grade_class
    from tfsh.tutor.grading.reports import publish, refuse_to_replace_work

    output = workspace.context.output
    refuse_to_replace_work(options.csv, options.json)
    course = teachers_course(options.path, options.lesson)
    assignment = Assignment(course, options.lesson, options.submissions, workspace.commands)
    publish(grade_class(assignment, allowance_of(options), output), options.csv, options.json, output)
    return True
