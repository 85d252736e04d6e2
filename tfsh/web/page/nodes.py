"""What a click on a node shows: the line that made it, and its value or why it has none."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any

from tfsh.display.brief import short_name, some_of
from tfsh.display.code import highlight, printable
from tfsh.display.screen import html_of
from tfsh.display.values import ValueView
from tfsh.display.view import clip
from tfsh.errors import TfshError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import ancestors
from tfsh.web.page.peeking import peek
from tfsh.web.page.prose import styled
from tfsh.workspace import PROMPT, Workspace

_COLUMNS = 48


def node_html(op: Operation, workspace: Workspace, feeds: Mapping[Tensor, Any]) -> str:
    tensor = op.outputs[0] if op.outputs else None
    name = op.name if tensor is None else short_name(tensor)
    kind = styled([(op.type, "cyan"), (" ", ""), ("" if tensor is None else tensor.type_text, "green")])
    html = [f"<h3>{escape(name)} <small>{kind}</small></h3>"]
    if site := op.site:
        place = f"Line {site.line}" + f" of {site.source.name.rpartition('/')[2]}" * (site.source.name != PROMPT)
        code = printable(highlight(clip(site.line_text.strip(), 200), workspace.commands)[0])
        html.append(f"<p>{escape(place)}:</p><pre>{styled(code)}</pre>")
    if tensor is None:
        return "".join([*html, "<p>This node has no value. It is run for its effect.</p>"])
    words, value = _value(tensor, workspace, feeds)
    return "".join([*html, f"<p>{escape(words)}</p>", "" if value is None else html_of(ValueView(value), _COLUMNS)])


def _value(tensor: Tensor, workspace: Workspace, feeds: Mapping[Tensor, Any]) -> tuple[str, Any]:
    session = workspace.context.session
    needed = ancestors([tensor.op], feeds)
    variables = [op for op in needed if op.op_def.role == "variable"]
    if any(session.value_of(op) is None for op in variables):
        return "No value yet: a variable is not initialized. Type init new=true.", None
    if tensor.op in variables:
        return "Its value now:", session.value_of(tensor.op)
    open_ = [short_name(x) for op in needed if op.op_def.role == "placeholder" and (x := op.outputs[0]) not in feeds]
    if open_:
        return f"No value yet: it takes a run that feeds {some_of(open_, 4)}.", None
    for op in needed:
        if op not in variables and (op.op_def.stateful or op.op_def.takes_ref):
            return f"Only a real run gives its value, since {op.type} changes something each time it runs.", None
    used = {x: feeds[x] for x in (tensor, *(x for op in needed for x in op.inputs)) if x in feeds}
    try:
        value = peek(tensor, used, workspace.context)
    except TfshError as error:
        return f"A run would fail: {error.message}", None
    if tensor in feeds:
        return "It was last fed:", value
    return f"A run would give{', with the last feeds' * bool(used)}:", value
