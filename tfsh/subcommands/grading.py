"""`tfsh grade`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfsh.subcommands.options import COURSE_HELP, AddParser, add_lesson_option, add_word, file_of
from tfsh.tutor.sandbox.allowance import add_allowance_options, allowance_of
from tfsh.workspace import Workspace

_FILES = ("csv", "json", "fill", "output", "marks", "feedback", "report")


def add_words(add_parser: AddParser) -> None:
    grade = add_word(add_parser, "grade", _grade, "replay each submission in a sandbox, and give it points")
    grade.set_defaults(misuse=_misuse)
    add = grade.add_argument
    add("path", type=Path, metavar="COURSE", help=COURSE_HELP)
    add("submissions", nargs="+", type=Path, metavar="SUBMISSION", help="a file, a folder, or Canvas's or Moodle's zip")
    add_lesson_option(grade)
    for form in ("csv", "json"):
        purpose = f"write the grades as {form.upper()}; with no FILE, in place of the table"
        add(f"--{form}", nargs="?", const="-", type=file_of(form, True), metavar=f"FILE.{form}", help=purpose)
    add("--fill", type=Path, metavar="DOWNLOADED.csv", help="Canvas's gradebook or Moodle's worksheet, to fill in")
    add("--column", metavar="TITLE", help="the column to fill in, if several could be meant")
    add("--output", type=file_of("csv"), metavar="FILLED.csv", help="where the filled gradebook goes")
    add("--marks", type=file_of("csv"), metavar="FILE.csv", help="your marks for written answers, and your overrides")
    add("--feedback", type=Path, metavar="PATH", help="write a page for each student into this folder or .zip")
    add("--report", type=file_of("html"), metavar="FILE.html", help="write a page on where the class is stuck")
    add("--gradescope", action="store_true", help="take all files as one student's, and print Gradescope's results")
    add_allowance_options(grade, "one statement of a hand-in, or one task of a script,")


def _misuse(options: argparse.Namespace) -> str:
    if options.csv == options.json == Path("-"):
        return "--csv and --json cannot both go to standard output: give one of them a file"
    if bool(options.fill) != bool(options.output) or (options.column and not options.fill):
        return "these go together: --fill DOWNLOADED.csv [--column TITLE] --output FILLED.csv"
    if Path("-") in (options.fill, options.feedback):
        return "--fill and --feedback take a path, and not -"
    if options.gradescope and any(getattr(options, name) for name in _FILES):
        return "--gradescope only prints, and takes no option that names a file"
    return ""


def _grade(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.tutor.grading.assignment import teachers_course

    course, lessons, submitted = teachers_course(options.path, options.lesson), options.lesson, options.submissions
    allowance, commands, output = allowance_of(options), workspace.commands, workspace.context.output
    if options.gradescope:
        from tfsh.tutor.grading.schools.gradescope import results

        output.print(results(course, lessons, submitted, allowance, commands))
    else:
        from tfsh.tutor.grading.teacher import Papers, grade

        papers = Papers(**{name: getattr(options, name) for name in _FILES})
        grade(course, lessons, submitted, papers, options.column, allowance, commands, output)
    return True
