"""`tfsh kernel install`."""

from __future__ import annotations

import argparse
import sys

from tfsh.subcommands.options import AddParser, add_word
from tfsh.workspace import Workspace


def add_words(add_parser: AddParser) -> None:
    kernel = add_parser("kernel", description="Use tfsh in Jupyter.", allow_abbrev=False)
    install = add_word(kernel.add_subparsers(required=True).add_parser, "install", _install, "register it as tfsh")
    place = install.add_mutually_exclusive_group()
    place.add_argument("--user", action="store_true", help="for you alone, in any Jupyter; this is the default")
    place.add_argument("--sys-prefix", action="store_true", help="for this Python environment")
    place.add_argument("--prefix", metavar="DIR", help="in DIR/share/jupyter/kernels")


def _install(workspace: Workspace, options: argparse.Namespace) -> bool:
    from tfsh.jupyter.install import install

    folder = install(sys.prefix if options.sys_prefix else options.prefix or None)
    workspace.context.output.print(f"registered the kernel tfsh in {folder}")
    return True
