"""Tells a program that `export` wrote from one that a person wrote, or has changed."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from tfsh.runtime import ledger
from tfsh.runtime.writing import Kind

_COMMENT = "# Exported by tfsh, which replaces this file only while it is unchanged."

# tfsh 0.1 put no seal on its programs, so they are known by their form.
_UNSEALED = re.compile(
    r'"""A graph exported by tfsh\. It runs on TensorFlow 1\.13 and later\."""\n'
    r"(?P<graph>(?s:.*))\n"
    r'if __name__ == "__main__":\n'
    r"    with tf\.Session\(config=tf\.ConfigProto\(allow_soft_placement=True\)\) as session:\n"
    r'        print\("The graph has", len\(session\.graph\.get_operations\(\)\), "operations\."\)\n'
    r"(?:        session\.run\((?:tf\.global_variables_initializer\(\)|[\w.]+)\)\n)*"
    r"(?:        # For example: .*\n)?"
)
_HELPERS = ("attr_value", "node", "ref")
_CALLED_ALONE = ("disable_v2_behavior", "set_random_seed", "set_shape", "_update_input")


def sealed_program(text: str) -> bytes:
    return ledger.sealed(_COMMENT, text)


def _is_exported(path: Path) -> bool:
    if ledger.unbroken_seal(path) == _COMMENT:
        return True
    found = _UNSEALED.fullmatch(path.read_bytes().replace(b"\r\n", b"\n").decode())
    try:
        return found is not None and all(map(_is_exported_statement, ast.parse(found["graph"]).body))
    except (SyntaxError, RecursionError):
        return False


def _is_exported_statement(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import(names=[module]):
            return module.name in ("base64", "numpy", "tensorflow.compat.v1")
        case ast.FunctionDef(name=name):
            return name in _HELPERS
        case ast.With(body=[inner]):
            return _is_exported_statement(inner)
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name))):
            return name in _CALLED_ALONE
        case ast.Assign(value=ast.Name() | ast.Attribute() | ast.Subscript() | ast.List()):
            return True
        case ast.Assign(value=ast.Call() as call):  # `export` gives every node its name.
            is_named = any(each.arg == "name" for each in call.keywords)
            return is_named or ast.unparse(call.func) in (*_HELPERS, "tf.get_variable")
    return False


PROGRAM = Kind("an exported program", _is_exported, in_ledger=False)
