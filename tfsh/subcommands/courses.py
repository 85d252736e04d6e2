"""`tfsh course`: what a teacher types to write a course and to hand it out."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfsh.graph.wording import shell_word
from tfsh.subcommands.options import COURSE_HELP, PATH_HELP, AddParser, add_lesson_option, add_word, file_of
from tfsh.tutor.sandbox.allowance import add_allowance_options, allowance_of
from tfsh.workspace import Workspace


def add_words(add_parser: AddParser) -> None:
    course = add_parser("course", description="Write, test and hand out a course.")
    actions = course.add_subparsers(required=True, metavar="{new,copy,test,build,gradescope}")
    new = add_word(actions.add_parser, "new", _new, "write a working example to start from")
    new.add_argument("folder", type=Path, metavar="DIR")
    copy = add_word(actions.add_parser, "copy", _copy, "begin a course of your own from another, solutions and all")
    copy.add_argument("source", type=Path, metavar="SRC", help="a course's folder, or the word built-in")
    copy.add_argument("folder", type=Path, metavar="DIR")
    build = add_word(actions.add_parser, "build", _build, "make the students' copy, with no solutions or hidden checks")
    build.add_argument("source", type=Path, metavar="SRC", help="a lesson's file, a course's folder, or built-in")
    build.add_argument("out", type=Path, metavar="OUT", help="the folder to hand out")
    test = add_word(actions.add_parser, "test", _test, "prove that each solution passes and each wrong answer fails")
    test.add_argument("path", nargs="?", type=Path, metavar="PATH", help=PATH_HELP)
    gradescope = add_word(actions.add_parser, "gradescope", _gradescope, "build an autograder for Gradescope")
    gradescope.add_argument("path", type=Path, metavar="COURSE", help=COURSE_HELP)
    gradescope.add_argument("out", type=file_of("zip"), metavar="OUT.zip", help="the file to upload")
    add_lesson_option(gradescope)
    add_allowance_options(gradescope, "one statement of a hand-in, or one task of a script,")


def _new(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.copies import write_example

    _list_written(workspace, write_example(options.folder), options.folder)
    return True


def _copy(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.course.copies import copy_course

    _list_written(workspace, copy_course(options.source, options.folder), options.folder)
    return True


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


def _gradescope(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.grading.assignment import teachers_course
    from tfsh.tutor.grading.schools.gradescope import write_autograder

    course = teachers_course(options.path, options.lesson)
    names = write_autograder(course, options.lesson, allowance_of(options), workspace.commands, options.out)
    workspace.context.output.print(f"wrote {options.out}, with tfsh itself and {', '.join(names)}")
    workspace.context.output.print("It holds the solutions, so give it only to Gradescope.")
    return True
