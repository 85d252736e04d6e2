"""Code that cannot import an op goes by its type's name. A misspelt name would match nothing, and say nothing."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import tfsh
from tfsh.ops.table import op_table

ONLY_IN_IMPORTED_GRAPHS = {"VarHandleOp"}
MATCHES = {"startswith": str.startswith, "endswith": str.endswith}


def is_type(node):
    return isinstance(node, ast.Attribute) and node.attr == "type"


def names_in(node):
    """The strings spelt as op types are. Tokens are in capitals, and the kinds of syntax in small letters."""
    strings = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)]
    return [text for text in strings if re.fullmatch(r"[A-Z]\w*[a-z]\w*", text)]


def comparisons(text):
    """Each name that the code holds against a `.type`, with the test that a real type must pass."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Compare) and is_type(node.left):
            yield from ((name, str.__eq__) for name in names_in(node))
        elif isinstance(node, ast.Compare) and is_type(node.comparators[0]):
            yield from ((name, str.__contains__) for name in names_in(node.left))
        elif isinstance(node, ast.Call) and isinstance(method := node.func, ast.Attribute):
            if method.attr in MATCHES and is_type(method.value):
                yield from ((name, MATCHES[method.attr]) for name in names_in(node))
            elif method.attr == "get" and node.args and is_type(node.args[0]):
                yield from ((name, str.__eq__) for name in names_in(method.value))


def misspelt(text):
    types = {*op_table(), *ONLY_IN_IMPORTED_GRAPHS}
    return [name for name, matches in comparisons(text) if not any(matches(each, name) for each in types)]


def test_a_misspelt_type_is_found():
    text = "a.type in ('Relu', 'Rellu'); 'Qeue' in a.type; a.type.endswith('Grads'); {'Concats': 1}.get(a.type)"
    assert sorted(misspelt(text)) == ["Concats", "Grads", "Qeue", "Rellu"]


def test_each_name_compared_with_a_type_is_an_op():
    texts = {path: path.read_text(encoding="utf-8") for path in Path(tfsh.__file__).parent.rglob("*.py")}
    assert not [(path.name, name) for path, text in texts.items() if ".type" in text for name in misspelt(text)]


def test_a_new_workspace_loads_neither_the_rules_nor_the_ops_that_they_name():
    code = "import sys, tfsh; tfsh.Workspace(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "tfsh.advice.adviser" in loaded
    assert not {"tfsh.advice.building.nodes", "tfsh.ops.nn", "tfsh.ops.input.queues"} & set(loaded)
