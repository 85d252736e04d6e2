"""Any value as a terminal shows it. The facts are those of plain output, with dtypes, shapes and colour added."""

from __future__ import annotations

import numpy as np

from tfsh.display.arrays import ArrayView
from tfsh.display.code import highlight, highlight_proto, printable
from tfsh.display.view import QUIET, TYPE, Line, View, clip, columns, escape, wrap
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import OpDef
from tfsh.lang.host.messages import Proto
from tfsh.lang.host.text import to_repr, to_str

_MOST_PARTS = 20
_LONGEST_KEY = 20
_LONGEST_COLOURED = 5_000


class ValueView(View):
    def __init__(self, value: object) -> None:
        self.value = value

    def lines(self, width: int) -> list[Line]:
        value = self.value
        if parts := _parts(value):
            return _listed(parts, width)
        if isinstance(value, np.ndarray | np.generic):
            return ArrayView(value).lines(width)
        if isinstance(value, bytes):  # what a run gives for a scalar string
            return wrap([("string[]", TYPE), (f"  {value!r}", "")], width, 2)
        text = to_str(value)
        if isinstance(value, Operation | OpDef | Proto):
            return highlight_proto(text)
        if isinstance(value, str) or len(text) > _LONGEST_COLOURED:
            return [printable([(line, "")]) for line in text.split("\n")]
        return [part for line in highlight(text, {}) for part in wrap(_as_data(line), width, 1)]


def _as_data(line: Line) -> Line:
    """What would be a keyword or a stray character in code is only text in a value."""
    return printable([(text, "" if "bold" in style else style) for text, style in line])


def _parts(value: object) -> list[tuple[str, object]]:
    """The labelled items of a short list, tuple or dict that holds arrays, which are then shown one by one."""
    if not isinstance(value, list | tuple | dict) or len(value) > _MOST_PARTS:
        return []
    if isinstance(value, dict):
        parts = [(f"[{to_repr(key)}]", item) for key, item in value.items()]
    else:
        fields = getattr(value, "_fields", ())
        parts = [(f".{fields[index]}" if fields else f"[{index}]", item) for index, item in enumerate(value)]
    is_flat = not any(isinstance(item, list | tuple | dict) for _, item in parts)
    return parts if is_flat and any(isinstance(item, np.ndarray) for _, item in parts) else []


def _listed(parts: list[tuple[str, object]], width: int) -> list[Line]:
    labels = [clip(escape(label), _LONGEST_KEY) for label, _ in parts]
    margin = max(map(columns, labels)) + 1
    lines: list[Line] = []
    for label, (_, item) in zip(labels, parts, strict=True):
        first, *others = ValueView(item if isinstance(item, np.ndarray | np.generic) else to_repr(item)).lines(
            width - margin
        )
        lines.append([(label + " " * (margin - columns(label)), QUIET), *first])
        lines += [[(" " * margin, ""), *line] for line in others]
    return lines
