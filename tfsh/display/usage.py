"""How a function or a command is called, in tfsh's own spelling."""

from __future__ import annotations

from inspect import Parameter, Signature

import numpy as np

from tfsh.catalog import Command
from tfsh.display.code import CALL, COMMAND
from tfsh.display.view import QUIET, Line, clip, escape
from tfsh.graph.arguments import signature_of
from tfsh.graph.dtypes import DType

_STARS: dict[object, str] = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}


def default_text(value: object) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, DType):
        return value.short
    if isinstance(value, str):
        return f'"{escape(value)}"'
    if isinstance(value, type):
        return f"np.{value.__name__}" if issubclass(value, np.generic) else value.__name__
    return clip(escape(repr(value)), 24) if isinstance(value, int | float | tuple | list) else "..."


def call_usage(name: str, signature: Signature, marked: str = "") -> Line:
    """``matmul(a, b, name=none)``, with the parameter called `marked` set apart."""
    line: Line = [(name, CALL), ("(", "")]
    for index, each in enumerate(signature.parameters.values()):
        line.append((", " if index else "", ""))
        line.append((_STARS.get(each.kind, "") + each.name, "bold underline" if each.name == marked else ""))
        if each.default is not Parameter.empty:
            line.append((f"={default_text(each.default)}", QUIET))
    return [*line, (")", "")]


def command_usage(word: str, command: Command) -> Line:
    """``draw [NODES, ...] [open= file=]``."""
    signature = signature_of(command.call, hidden=1) or Signature()
    if command.takes == "run":
        more = "".join(f" [with {name}=]" for name in list(signature.parameters)[1:])
        return [(word, COMMAND), (f" FETCH, ... [feed KEY=VALUE, ...] [do TARGET, ...]{more}", "")]
    values, options = "", []
    for each in signature.parameters.values():
        name = (", " if values else "") + each.name.upper()
        if each.kind is Parameter.KEYWORD_ONLY:
            options.append(f"{each.name}=")
        elif each.kind is Parameter.VAR_POSITIONAL:
            values += f"[{name}, ...]"
        else:
            values += name if each.default is Parameter.empty else f"[{name}]"
    return [(word, COMMAND), (f" {values}".rstrip() + (f" [{' '.join(options)}]" if options else ""), "")]
