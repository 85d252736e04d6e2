"""The three short forms: `const`, `placeholder` and `var`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import as_shape
from tfsh.lang.blame import blame_call
from tfsh.lang.calls import options_of
from tfsh.lang.functions import LibraryFunction
from tfsh.lang.scope import Code, Frame, Rule, Scope
from tfsh.lang.syntax.tree import Node
from tfsh.ops.core import sources

# Makes the node from the values before the TYPE, and from the options with the TYPE among them.
_Builder = Callable[[list[Any], dict[str, Any]], Any]


def _form(build: _Builder) -> Rule:
    def rule(scope: Scope, node: Node) -> Code:
        written = [child for child in node.children if child.type not in ("type", "option")]
        operands, named = [scope.compile(child) for child in written], options_of(scope, node.all("option"))
        stated = list(zip(("dtype", "shape"), map(scope.compile, node.items("type")), strict=False))
        span, context = scope.span(node), scope.machine.context

        def code(frame: Frame) -> Any:
            values = [operand(frame) for operand in operands]
            typed, options = {key: part(frame) for key, part in stated}, named(frame)
            context.site = span
            try:
                for key in typed.keys() & options.keys():
                    message = f"the {key} is given twice: in the TYPE, and as `{key}=`"
                    raise TfshTypeError("bad-argument", message, help=f"leave out `{key}=`")
                return build(values, typed | options)
            except TfshError as error:
                blame_call(error, span, zip(written, values, strict=True))
                raise

        return code

    return rule


def _const(values: list[Any], options: dict[str, Any]) -> Any:
    return LibraryFunction("const", sources.constant)(*values, **options)


def _placeholder(values: list[Any], options: dict[str, Any]) -> Any:
    return LibraryFunction("placeholder", sources.placeholder)(**options)


def _var(values: list[Any], options: dict[str, Any]) -> Any:
    (value,), shape = values, options.pop("shape", None)
    if shape is not None and not isinstance(value, Tensor | Variable):
        value = _const(values, {"dtype": options.get("dtype"), "shape": shape})
    elif shape is not None and not value.shape.fits(as_shape(shape)):
        raise TfshValueError(
            "shape-mismatch",
            f"the variable is to have the shape {as_shape(shape).text}, but its first value has {value.shape.text}",
            help="leave the shape out, since a variable takes that of its first value",
        ).about(value, f"is {value.type_text}")
    return LibraryFunction("var", Variable)(value, **options)


RULES: dict[str, Rule] = {"const": _form(_const), "placeholder": _form(_placeholder), "var": _form(_var)}
