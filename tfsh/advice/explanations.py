"""The pages that explain errors and warnings: ``pages/NAME.md`` for each name.

A page has a title, the idea, and then under "Wrong" and "Right" a program that gives the diagnostic and one
that does not. A block that opens with ```` ```text file=NAME ```` is a file that those programs read.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "pages"
_FILE = r"```text file=(\S+)\n(.*?)```"


class Page(NamedTuple):
    name: str
    title: str
    body: str

    @property
    def files(self) -> dict[str, str]:
        return dict(re.findall(_FILE, self.body, re.DOTALL))

    @property
    def text(self) -> str:
        """The body for a reader, who has to be told each file's name."""
        return re.sub(_FILE, r"The file `\1`:\n\n```text\n\2```", self.body, flags=re.DOTALL)

    def example(self, heading: str) -> str:
        """The program under "Wrong" or "Right"."""
        found = re.search(rf"^## {heading}\n.*?^```tfsh\n(.*?)^```", self.body, re.DOTALL | re.MULTILINE)
        return found[1] if found else ""


def page_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.md"))


def page(name: str) -> Page:
    heading, _, body = (_FOLDER / f"{name}.md").read_text(encoding="utf-8").partition("\n")
    return Page(name, heading.removeprefix("# "), body.strip())
