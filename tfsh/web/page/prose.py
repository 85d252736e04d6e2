"""A lesson's Markdown as HTML. As in a terminal, links and pictures are only their words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from tfsh.catalog import Command
from tfsh.display.code import highlight
from tfsh.display.formulas import readable
from tfsh.display.markdown import parser
from tfsh.display.view import Line


def prose_html(text: str, commands: Mapping[str, Command]) -> str:
    markdown = parser()
    return (
        f'<div class="prose">{_Renderer().render(markdown.parse(text), markdown.options, {"commands": commands})}</div>'
    )


def styled(line: Line) -> str:
    """A style's words are the names of classes in the page's style sheet."""
    return "".join(f'<span class="{style}">{escape(text)}</span>' if style else escape(text) for text, style in line)


class _Renderer(RendererHTML):
    """Each method is the rule for the tokens of its name."""

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        token, code = tokens[idx], tokens[idx].content.rstrip("\n")
        if token.info == "math":
            return self.formula(tokens, idx, options, env)
        if token.info.startswith("tfsh"):
            return "<pre>{}</pre>".format("\n".join(map(styled, highlight(code, env["commands"]))))
        return f"<pre>{styled([(code, 'dim' * (token.info == 'output'))])}</pre>"

    def formula(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        rows = "<br>".join(escape(readable(row, unicode=True)) for row in tokens[idx].content.split("\\\\"))
        return f'<p class="formula">{rows}</p>' if tokens[idx].block else f'<span class="formula">{rows}</span>'

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return escape(tokens[idx].content)

    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return ""

    link_close = link_open
