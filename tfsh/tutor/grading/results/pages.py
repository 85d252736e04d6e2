"""Fills the templates of pages. Whatever is put into one is escaped, so that students' text stays text."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from tfsh.display.view import escape
from tfsh.tutor.work.steps import WorkStep

_LINES_SHOWN = 25
_LINE_CHARACTERS = 200


def page(template: str, **facts: object) -> bytes:
    return _environment().get_template(template).render(facts).encode()


def code_of(steps: Sequence[WorkStep]) -> str:
    """The end of the work, which is where the answer is."""
    lines = [line.rstrip() for step in steps for line in step.text.split("\n") if line.strip()]
    shown = [line[:_LINE_CHARACTERS] + "..." * (len(line) > _LINE_CHARACTERS) for line in lines[-_LINES_SHOWN:]]
    return "\n".join(["# ..."] * (len(lines) > _LINES_SHOWN) + shown)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["code"] = code_of
    environment.filters["pieces"] = lambda text: text.split("`")
    return environment


def _visible(value: object) -> object:
    """Control characters are written out, such as those that turn the direction of the text."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return "\n".join(map(escape, value.expandtabs(4).replace("\r\n", "\n").split("\n")))
