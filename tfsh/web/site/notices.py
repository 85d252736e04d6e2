"""licences.txt: the notices of the third parties whose work a site carries."""

from __future__ import annotations

import re
import sysconfig
import zipfile
from collections.abc import Iterable
from pathlib import Path

_OPENING = """This site runs tfsh, which has the MIT licence. It carries the works below, each under its own.

Pyodide has the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/). Its source, with that of the libraries
built into it and their notices, is at https://github.com/pyodide/pyodide. It holds Python, which is here as
bytecode: Copyright (c) 2001 Python Software Foundation; All Rights Reserved (https://docs.python.org/3/license.html).
"""
_NOTICE = re.compile(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING|NOTICE).*[^/]$|\.dist-info/LICEN[CS]E$")


def notices(of_packages: str, wheels: Iterable[Path]) -> str:
    """The bundler gives those of npm's packages, since it knows which ones it took."""
    parts = [_OPENING, _section("tfsh's data sets", (Path(__file__).parents[2] / "data" / "CREDITS.md").read_bytes())]
    if (pythons := Path(sysconfig.get_path("stdlib"), "LICENSE.txt")).is_file():
        parts.append(_section("Python", pythons.read_bytes()))
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            parts += [_section(name, archive.read(name)) for name in archive.namelist() if _NOTICE.search(name)]
    return "\n".join([*parts, of_packages])


def _section(title: str, text: bytes) -> str:
    return f"======== {title}\n\n{text.decode(errors='replace')}"
