"""`tfsh web`: tfsh in a browser, served here or built for a static host."""

from __future__ import annotations

import argparse
import contextlib
from pathlib import Path

from tfsh.output import flush_stdout
from tfsh.subcommands.options import AddParser, add_word
from tfsh.workspace import Workspace

_COURSE_HELP = "a course's folder or a lesson's file; the site gets the students' copy, with no solutions"


def add_words(add_parser: AddParser) -> None:
    web = add_word(add_parser, "web", _serve, "open tfsh in a browser, served to this machine alone")
    web.add_argument("--course", type=Path, metavar="PATH", help=_COURSE_HELP)
    web.add_argument(
        "--port", type=_port, metavar="N", help="8113 by default; the browser keeps each port's work apart"
    )
    web.add_argument("--no-open", action="store_true", help="print the address, and open no browser")
    build = add_word(web.add_subparsers().add_parser, "build", _build, "write a site for any static host")
    build.add_argument("folder", type=Path, metavar="DIR", help="a new folder, or an earlier site")
    build.add_argument("--course", type=Path, metavar="PATH", default=argparse.SUPPRESS, help=_COURSE_HELP)


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text[:6]) < 2**16 and len(text) < 6):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 65535")
    return int(text)


def _say(workspace: Workspace, line: str) -> None:
    workspace.context.output.print(line)
    flush_stdout()


def _write_site(workspace: Workspace, folder: Path, course: Path | None) -> int:
    from tfsh.web.site.assembly import build_site

    return build_site(folder, course, workspace.commands, lambda line: _say(workspace, line))


def _build(workspace: Workspace, options: argparse.Namespace) -> bool:
    size = _write_site(workspace, options.folder, options.course)
    _say(workspace, f"wrote the site to {options.folder} ({size / 1e6:.1f} MB)")
    _say(workspace, "to publish it, copy that folder to any static host")
    return True


def _serve(workspace: Workspace, options: argparse.Namespace) -> bool:
    import tempfile
    import threading
    import webbrowser

    from tfsh.web.site.server import PORT, SiteServer

    port = PORT if options.port is None else options.port
    with tempfile.TemporaryDirectory(prefix="tfsh-web-") as folder, SiteServer(Path(folder), port) as server:
        _write_site(workspace, Path(folder), options.course)
        _say(workspace, f"tfsh is at {server.address}; Ctrl-C stops serving it")
        with contextlib.suppress(KeyboardInterrupt):
            if not options.no_open:
                # A browser in the terminal would wait for the page, and this for the browser.
                threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
            server.serve_forever()
    return True
