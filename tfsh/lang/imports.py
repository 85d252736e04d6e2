"""Python's import statements. Those that start a TensorFlow program do nothing, and any other is refused."""

from __future__ import annotations

from tfsh.errors import TfshError
from tfsh.lang.literals import fixed
from tfsh.lang.scope import Code, Rule, Scope
from tfsh.lang.syntax.tree import Node

_USUAL_NAMES = {"tensorflow": "tf", "tensorflow.compat.v1": "tf", "tfsh.v1": "tf", "numpy": "np"}


def _import(scope: Scope, node: Node) -> Code:
    module, *alias = (child.text for child in node.children)
    usual = _USUAL_NAMES.get(module)
    if usual is None:
        raise _refusal(scope, node, module)
    if alias != [usual]:
        raise scope.error(node, f"{module} is always called `{usual}` here", f"write: import {module} as {usual}")
    return fixed(None)


def _from(scope: Scope, node: Node) -> Code:
    module = node.children[0].text
    if module == "__future__":
        return fixed(None)
    error = _refusal(scope, node, module)
    if any(child.text == "input_data" for child in node.children):
        error.help = 'load the digits with: X, y = dataset("mnist")'
    raise error


def _refusal(scope: Scope, node: Node, module: str) -> TfshError:
    from tfsh.lang.hints.names import no_such_module

    return no_such_module(module, scope.span(node))


RULES: dict[str, Rule] = {"import": _import, "from": _from}
