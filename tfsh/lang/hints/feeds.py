"""Errors about what is written after `feed`."""

from __future__ import annotations

from tfsh.errors import Span, TfshError, TfshTypeError
from tfsh.graph.nodes import Operation
from tfsh.lang.host.kinds import SYMBOLIC, describe
from tfsh.lang.host.text import to_str
from tfsh.lang.scope import Scope
from tfsh.lang.syntax.tree import Node


def bad_key(scope: Scope, node: Node, value: object) -> TfshError:
    span = scope.span(node)
    name = span.text
    if name in scope.machine.lost_tensors and scope.depth_of(name) is None:
        tensor, rebound = scope.machine.lost_tensors[name]
        was = "a placeholder" if tensor.op.type.startswith("Placeholder") else "a tensor"
        now = to_str(value) if len(to_str(value)) <= 20 and "\n" not in to_str(value) else describe(value)
        message = f"`{name}` was {was} until line {rebound.line} bound it to {now}, so it can no longer be fed"
        advice = f"keep `{name}` for the node, and give the value another name, such as `{name}_value`"
        error = TfshTypeError("name-rebound", message, span=span, help=advice).at(span, f"{name} is now {now}")
        return error.at(rebound, f"this took the name `{name}`").at(tensor.op.site, f"{name} was {was}, made here")
    if isinstance(value, Operation):
        advice = f"feed the tensor that it gives: {name}.outputs[0]"
    else:
        advice = "the placeholder stands on the left of `=`, and its value on the right: feed x=[1, 2]"
    return TfshTypeError(
        "bad-feed", f"only a tensor can be fed, and `{name}` is {describe(value)}", span=span, help=advice
    )


def not_a_dict(span: Span, value: object) -> TfshError:
    example = f"{span.text}=..." if isinstance(value, SYMBOLIC) else f"x={span.text}"
    message = f"a feed pairs a tensor with its value, and `{span.text}` stands alone"
    return TfshTypeError("bad-feed", message, span=span, help=f"write `feed {example}`, or feed a dict of such pairs")
