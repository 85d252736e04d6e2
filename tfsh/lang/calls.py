"""Calls, and the functions that a program defines with `def` and `lambda`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from typing import Any

from tfsh import limits
from tfsh.errors import LimitError, TfshError, TfshTypeError
from tfsh.graph.arguments import check_call
from tfsh.graph.mentions import Mention
from tfsh.lang.blame import Operand, blame_call, mentions
from tfsh.lang.functions import LibraryFunction
from tfsh.lang.literals import as_dict, items
from tfsh.lang.machine import Machine
from tfsh.lang.names import called_name
from tfsh.lang.scope import OUTER, Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node

_BY_NAME = ("keyword", "double_star")
_KINDS = {"more_values": Parameter.VAR_POSITIONAL, "more_options": Parameter.VAR_KEYWORD}


class UserFunction:
    """A `def` or a `lambda`, with the frame in which it was made. The library calls it as any Python function."""

    def __init__(self, machine: Machine, name: str, signature: Signature, body: Code, outer: Frame) -> None:
        self.name = name
        self.signature = self.__signature__ = signature
        self._machine = machine
        self._body = body
        self._outer = outer
        self._folder = machine.context.files.folder
        self._by_lesson = machine.context.files.by_lesson  # It has a lesson's rights, whoever calls it.
        is_plain = all(each.kind is Parameter.POSITIONAL_OR_KEYWORD for each in signature.parameters.values())
        self._plain_names = list(signature.parameters) if is_plain else None

    def __call__(self, /, *values: Any, **options: Any) -> Any:
        machine, frame = self._machine, self._frame(values, options)
        if machine.call_depth >= limits.CALL_DEPTH:
            raise too_many_calls(f"`{self.name}`", limits.CALL_DEPTH)
        context = machine.context
        site, files = context.site, context.files
        folder, by_lesson = files.folder, files.by_lesson
        try:
            machine.call_depth += 1
            files.folder, files.by_lesson = self._folder, by_lesson or self._by_lesson
            return self._body(frame)
        finally:
            machine.call_depth -= 1
            # A `cond` that called this function goes on building, at its own place in the program.
            context.site = site
            files.folder, files.by_lesson = folder, by_lesson

    def _frame(self, values: tuple[Any, ...], options: dict[str, Any]) -> Frame:
        if self._plain_names is not None and len(values) == len(self._plain_names) and not options:
            frame = dict(zip(self._plain_names, values, strict=True))
        else:
            try:
                bound = self.signature.bind(*values, **options)
            except TypeError:
                check_call(self.name, self.signature, values, options)
                raise
            bound.apply_defaults()
            frame = bound.arguments
        frame[OUTER] = self._outer
        return frame

    def __repr__(self) -> str:
        return f"<function {self.name}>"


def too_many_calls(caller: str, limit: int) -> TfshError:
    return LimitError(
        "too-deep",
        f"{caller} goes more than {limit:,} calls deep",
        help="what calls itself needs a case in which it stops; for many steps, use a loop",
    )


def parameter_names(node: Node) -> list[str]:
    return [(each.children[0] if each.children else each).text for each in node.items("parameters")]


def function_maker(scope: Scope, node: Node, name: str, body: Code) -> Code:
    """Code that makes the function, working out its defaults then, as Python does."""
    written = node.items("parameters")
    defaults = [scope.compile(each.children[1]) if each.type == "default" else None for each in written]
    plain = _parameters(scope, written, parameter_names(node))
    fixed = None if any(defaults) else Signature(plain)

    def code(frame: Frame) -> UserFunction:
        signature = fixed or Signature(
            [each.replace(default=value(frame)) if value else each for each, value in zip(plain, defaults, strict=True)]
        )
        return UserFunction(scope.machine, name, signature, body, frame)

    return code


def _parameters(scope: Scope, written: Sequence[Node], names: list[str]) -> list[Parameter]:
    parameters: list[Parameter] = []
    for node, name in zip(written, names, strict=True):
        after_star = any(each.kind is Parameter.VAR_POSITIONAL for each in parameters)
        kind = _KINDS.get(node.type, Parameter.KEYWORD_ONLY if after_star else Parameter.POSITIONAL_OR_KEYWORD)
        try:
            parameters.append(Parameter(name, kind, default=None if node.type == "default" else Parameter.empty))
            Signature(parameters)
        except ValueError:
            advice = "give each parameter its own name, and put those with defaults last: def f(a, b=1)"
            raise scope.error(node, f"`{name}` cannot be a parameter here", advice) from None
    return parameters


def _lambda(scope: Scope, node: Node) -> Code:
    return function_maker(scope, node, "lambda", scope.inner(parameter_names(node)).compile(node.children[-1]))


def options_of(scope: Scope, nodes: Sequence[Node]) -> Callable[[Frame], dict[str, Any]]:
    """Code that gives the ``key=value`` and ``**table`` arguments as a dict."""
    keys = [None if node.type == "double_star" else node.children[0].text for node in nodes]
    for index, key in enumerate(keys):
        if key and key in keys[:index]:
            raise scope.error(nodes[index], f"`{key}` is given twice", "remove one of the two")
    codes = list(zip(keys, [scope.compile(node.children[-1]) for node in nodes], nodes, strict=True))

    def code(frame: Frame) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for key, value, node in codes:
            for each, item in ((key, value(frame)),) if key else as_dict(value(frame), scope.span(node)).items():
                if each in options or not isinstance(each, str):
                    advice = "the keys of the dict after `**` must be names of parameters not yet given"
                    raise TfshTypeError("bad-argument", f"{each!r} cannot name an argument here", help=advice)
                options[each] = item
        return options

    return code


def operands_of(nodes: Sequence[Node], values: Sequence[Any], options: dict[str, Any]) -> list[Operand]:
    """Each argument's expression beside its value, so that an error can point at it."""
    named = [(node.children[1], options.get(node.children[0].text)) for node in nodes if node.type == "keyword"]
    return [*zip(nodes, values, strict=False), *named]


def _call(scope: Scope, node: Node) -> Code:
    head, *arguments = node.children
    by_position = [each for each in arguments if each.type not in _BY_NAME]
    if by_position != arguments[: len(by_position)]:
        advice = "put the arguments without names first, or give this one its name too"
        raise scope.error(by_position[-1], "an argument without a name follows one with a name", advice)
    callee = called_name(scope, head) if head.type == "NAME" else scope.compile(head)
    positional, named = items(scope, by_position), options_of(scope, arguments[len(by_position) :])
    span, context = scope.span(node), scope.machine.context

    def mentioned(values: Sequence[Any], options: dict[str, Any]) -> list[Mention]:
        return mentions(scope.source, operands_of(arguments, values, options))

    def code(frame: Frame) -> Any:
        function, values, options = callee(frame), positional(frame), named(frame)
        context.site = span
        if type(function) is LibraryFunction:
            context.operands = (mentioned, values, options)
        try:
            if type(function) is UserFunction:  # Called in this way, it takes none of C's stack.
                return UserFunction.__call__(function, *values, **options)
            if type(function) is not LibraryFunction:
                function = _as_function(scope, head, function)
            return function(*values, **options)
        except TfshError as error:
            operands = operands_of(arguments, values, options)
            if type(function) is LibraryFunction:
                from tfsh.lang.hints import calls, feeds

                calls.advise(error, function, [scope.span(each).text for each in node.children], values)
                feeds.advise_on_run(error, scope, operands)
            blame_call(error, span, operands)
            raise
        finally:
            context.operands = ()

    return code


def _as_function(scope: Scope, head: Node, value: Any) -> LibraryFunction:
    if not callable(value):
        from tfsh.lang.hints.names import not_callable

        raise not_callable(scope.span(head), value)
    return LibraryFunction(scope.span(head).text, value)


RULES: dict[str, Rule] = {"call": _call, "lambda": _lambda}
