"""Errors about the fetches and feeds of a run, in the words in which they were written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from tfsh.errors import AddFeed, Replace, Span, TfshError, TfshTypeError
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of
from tfsh.graph.walks import ancestors
from tfsh.lang.blame import Operand, with_items
from tfsh.lang.hints.names import failed_binding
from tfsh.lang.host.kinds import SYMBOLIC, describe
from tfsh.lang.host.text import to_str
from tfsh.lang.library import Namespace
from tfsh.lang.machine import NODES
from tfsh.lang.scope import Scope
from tfsh.lang.syntax.tree import Node
from tfsh.runtime.fetches import flatten


def _rebound(scope: Scope, node: Node, value: object, use: str) -> TfshError | None:
    """The error for a name that held a tensor until a value took its place."""
    span = scope.span(node)
    name = span.text
    if name not in scope.machine.lost_tensors or scope.depth_of(name) is not None or isinstance(value, SYMBOLIC):
        return None
    return name_rebound(span, value, *scope.machine.lost_tensors[name], use)


def name_rebound(span: Span, value: object, tensor: Tensor | Variable, rebound: Span, use: str) -> TfshError:
    name = span.text
    was = "a placeholder" if tensor.op.type.startswith("Placeholder") else describe(tensor)
    now = to_str(value) if len(to_str(value)) <= 20 and "\n" not in to_str(value) else describe(value)
    message = f"`{name}` was {was} until line {rebound.line} bound it to {now}, so it can no longer be {use}"
    advice = f"keep `{name}` for the node, and give the value another name, such as `{name}_value`"
    error = TfshTypeError("name-rebound", message, span=span, help=advice).at(span, f"{name} is now {now}")
    return error.at(rebound, f"this took the name `{name}`").at(tensor.op.site, f"{name} was {was}, made here")


def advise_on_run(error: TfshError, scope: Scope, operands: Sequence[Operand]) -> None:
    if error.name == "bad-fetch":
        _explain_namespace(error, scope, operands)
    _report_rebound(error, scope, operands)


def advise_on_arguments(error: TfshError, span: Span, fetches: Sequence[Span], values: Sequence[object]) -> None:
    """In `f(run loss, i)`, the run has taken the call's next argument as a fetch of its own."""
    nodes = len(list(takewhile(lambda value: isinstance(value, NODES), values)))
    is_argument = re.search(r"\w\(([^()]*, *)?$", span.line_text[: span.column - 1])
    if error.name == "bad-fetch" and is_argument and 0 < nodes < len(fetches) and fetches[-1].end == span.end:
        cut = fetches[nodes - 1].end - span.start
        error.help = (
            f"`run` takes everything to its right, so put it in parentheses: ({span.text[:cut]}){span.text[cut:]}"
        )
        end = fetches[nodes - 1].end
        opening, closing = span._replace(end=span.start), Span(span.source, end, end)
        error.suggest(Replace(opening, "("), Replace(closing, ")"), certain=True)


def _explain_namespace(error: TfshError, scope: Scope, operands: Iterable[Operand]) -> None:
    """`run train` before any `train = ...` finds the library's `tf.train`."""
    for node, value in with_items(operands):
        if isinstance(value, Namespace) and any(value is remark.subject for remark in error.remarks):
            span = scope.span(node)
            error.message = f"no node of yours is called `{span.text}`, so it means the library's group of functions"
            example = "train = sgd(0.1).minimize(loss)" if span.text == "train" else "`names` lists what is bound"
            error.help = failed_binding(scope, span) or f"build the node first: {example}"


def _report_rebound(error: TfshError, scope: Scope, operands: Iterable[Operand]) -> None:
    """If the value that a run or a call refused has taken a tensor's name, that is the mistake to report."""
    refused = [remark.subject for remark in error.remarks if not isinstance(remark.subject, SYMBOLIC)]
    if error.kind != "TypeError" or error.name not in ("bad-fetch", "bad-feed", "bad-argument"):
        return
    use = {"bad-fetch": "run", "bad-feed": "fed"}.get(error.name, "built on")
    for node, value in with_items(operands):
        if any(value is each for each in refused) and (rebound := _rebound(scope, node, value, use)):
            raise rebound from None


def write_feeds(error: TfshError, scope: Scope, run: Node) -> None:
    """Turn the feeds that a session suggests into text for this `run`."""
    feeds = [edit for edit in error.suggestion.edits if isinstance(edit, AddFeed)] if error.suggestion else []
    if feeds and error.span is None:
        given = run.items("feeds")
        end = given[-1].end if given else run.end
        pairs = ", ".join(f"{feed.key}={feed.code}" for feed in feeds)
        error.suggest(Replace(Span(scope.source, end, end), f", {pairs}" if given else f" feed {pairs}"))


def advise_on_unknown_key(error: TfshError, scope: Scope, run: Node, fetches: list[object]) -> None:
    """`run z feed x=3`, where nothing is called `x`. What counts is which placeholders the run needs."""
    keys = [scope.span(pair.children[0]) for pair in run.items("feeds") if pair.type == "pair"]
    roots = [operation_of(each) for each in flatten(fetches) if isinstance(each, NODES)]
    if error.span not in keys or not roots or error.suggestion or failed_binding(scope, error.span):
        return
    name = error.span.text
    if any(op.name == name for op in roots[0].graph.operations):
        return
    inputs = [op.outputs[0] for op in ancestors(roots) if op.op_def.role == "placeholder"]
    unfed = sorted({each.alias or f'"{each.name}"' for each in inputs} - {key.text for key in keys})
    if unfed:
        error.help = f"a feed gives a value to a `placeholder`, and this run needs one for `{'`, `'.join(unfed)}`"
        error.suggest(*[Replace(error.span, unfed[0])] * (len(unfed) == 1))
        return
    error.help = f"this run needs no such feed, so leave it out; for an input, build on `{name} = placeholder f32`"
    if len(run.items("feeds")) == 1 and not run.items("run_targets"):
        error.suggest(Replace(Span(scope.source, run.items("fetches")[-1].end, run.end), ""))


def bad_key(scope: Scope, node: Node, value: object) -> TfshError:
    span = scope.span(node)
    name = span.text
    if rebound := _rebound(scope, node, value, "fed"):
        return rebound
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
