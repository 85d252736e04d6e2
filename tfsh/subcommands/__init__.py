"""The words that may stand first on the command line, such as `tfsh learn`. Each file here adds some."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from tfsh.errors import TfshError
from tfsh.subcommands import courses, grading, kernels, learning, lectures, web
from tfsh.workspace import Workspace


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options. Their `act` takes a workspace and the options, and says whether all went well."""
    parser = argparse.ArgumentParser(prog="tfsh", allow_abbrev=False)
    words = parser.add_subparsers(required=True)
    for file in (learning, courses, grading, kernels, lectures, web):
        file.add_words(words.add_parser)
    options = parser.parse_args(arguments)
    if fault := options.misuse(options):
        options.parser.error(fault)
    return options


def perform(workspace: Workspace, options: argparse.Namespace) -> bool:
    try:
        return options.act(workspace, options)
    except TfshError as error:
        workspace.report(error)
        return False
