"""`run`, as a value and as a statement."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from tfsh.errors import TfshError, TfshNameError
from tfsh.graph.mentions import Mention
from tfsh.graph.nodes import Tensor, Variable
from tfsh.lang.blame import Operand, blame, mentions, paired
from tfsh.lang.literals import items
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node
from tfsh.output import Output
from tfsh.runtime.session import RunRequest

T = TypeVar("T")

_KEYS = frozenset((Tensor, Variable, str))


def with_request(scope: Scope, node: Node, use: Callable[[RunRequest], T]) -> Callable[[Frame], T]:
    """Code that works out the fetches, feeds and targets written in `node`, and hands them to `use`."""
    for fetch in node.items("fetches"):
        if fetch.type == "run":
            advice = "one run can fetch several values: `run a, b`; or put each run in parentheses"
            raise scope.error(fetch, "`run` takes everything to its right, so this run is inside another", advice)
    fetches, targets = items(scope, node.items("fetches")), items(scope, node.items("run_targets"))
    feeds = [_feed(scope, child) for child in node.items("feeds")]
    span, context, has_targets = scope.span(node), scope.machine.context, bool(node.items("run_targets"))

    def mentioned(request: RunRequest) -> list[Mention]:
        return mentions(scope.source, _operands(node, request))

    def code(frame: Frame) -> T:
        wanted = fetches(frame)
        fed: dict[Any, Any] = {}
        try:
            for add in feeds:
                add(frame, fed)
        except TfshNameError as error:
            from tfsh.lang.hints.feeds import advise_on_unknown_key

            advise_on_unknown_key(error, scope, node, wanted)
            raise
        request = RunRequest(wanted, fed, targets(frame) if has_targets else [])
        context.site, context.operands = span, (mentioned, request)
        try:
            return use(request)
        except TfshError as error:
            from tfsh.lang.hints.feeds import advise_on_arguments, advise_on_run, write_feeds

            operands = _operands(node, request)
            advise_on_run(error, scope, operands)
            advise_on_arguments(error, span, [scope.span(each) for each in node.items("fetches")], wanted)
            write_feeds(error, scope, node)
            blame(error, span, operands)
            raise
        finally:
            context.operands = ()

    return code


def _operands(node: Node, request: RunRequest) -> list[Operand]:
    operands = [*zip(node.items("fetches"), request.fetches, strict=False)]
    operands += zip(node.items("run_targets"), request.targets, strict=False)
    if all(child.type == "pair" for child in node.items("feeds")):
        for pair, fed in zip(node.items("feeds"), (request.feeds or {}).items(), strict=False):
            operands += paired(pair, *fed)
    return operands


def _feed(scope: Scope, node: Node) -> Callable[[Frame, dict[Any, Any]], None]:
    if node.type != "pair":
        return _feed_dict(scope, node)
    key, value = map(scope.compile, node.children)

    def add(frame: Frame, fed: dict[Any, Any]) -> None:
        tensor = key(frame)
        if type(tensor) not in _KEYS and not _is_state(tensor):
            from tfsh.lang.hints.feeds import bad_key

            raise bad_key(scope, node.children[0], tensor)
        fed[tensor] = value(frame)

    return add


def _is_state(key: Any) -> bool:
    """Whether it is a tuple of tensors, as the state of a recurrent cell may be."""
    return isinstance(key, tuple) and all(type(each) in _KEYS or _is_state(each) for each in key)


def _feed_dict(scope: Scope, node: Node) -> Callable[[Frame, dict[Any, Any]], None]:
    table = scope.compile(node)

    def add(frame: Frame, fed: dict[Any, Any]) -> None:
        value = table(frame)
        if not isinstance(value, dict):
            from tfsh.lang.hints.feeds import not_a_dict

            raise not_a_dict(scope.span(node), value)
        fed.update(value)

    return add


def _run(scope: Scope, node: Node) -> Code:
    if not node.children:
        raise scope.error(node, "`run` needs something to run", "name a node: `run total`, or `run total feed x=3`")
    context, count = scope.machine.context, len(node.items("fetches"))

    def use(request: RunRequest) -> Any:
        values = context.session.execute(request)
        return values[0] if count == 1 else values or None

    return with_request(scope, node, use)


def run_statement(scope: Scope, node: Node) -> Code:
    run, context = _run(scope, node), scope.machine.context
    return lambda frame: print_fetched(context.output, run(frame))


def print_fetched(output: Output, result: object) -> None:
    """Prints each fetched value. A lone list counts as its items."""
    for value in result if type(result) is list else [result]:
        if value is not None:
            output.echo(value)


RULES: dict[str, Rule] = {"run": _run}
