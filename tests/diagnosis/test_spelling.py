"""Code in help is written once, in the language, and Python's front end respells it."""

import ast
import re
from pathlib import Path

import pytest

import tfsh
from tfsh.errors import Source, Span, TfshError
from tfsh.lang.syntax.parser import parse
from tfsh.v1.spelling import AT_THE_PROMPT, Spelling
from tfsh.v1.vocabulary import Vocabulary

PROGRAM = "import tensorflow as T\ndef relu(v): pass\nshape = [2]\nvar = 1\nwith T.Session() as mine:\n    size(var)"


def spelling(program=""):
    return Spelling(Vocabulary(Span(Source(program), len(program), len(program))))


@pytest.mark.parametrize(
    ("language", "python"),
    [
        ("run z feed x=3", "mine.run(z, feed_dict={x: 3})"),
        ("run a, b", "mine.run([a, b])"),
        ('feed "x:0"=[1], y=true', 'feed_dict={"x:0": [1], y: True}'),
        ("f((run a), 2)", "f(mine.run(a), 2)"),
        ("x = placeholder f32[?, 3]", "x = T.placeholder(T.float32, [None, 3])"),
        ("w = var 0 trainable=false", "w = T.Variable(0, trainable=False)"),
        ("const 3.0 f64", "T.constant(3.0, dtype=T.float64)"),
        ("init", "mine.run(T.global_variables_initializer())"),
        ("reset", "T.reset_default_graph()"),
        ("sgd(0.1).minimize(loss)", "T.train.GradientDescentOptimizer(0.1).minimize(loss)"),
        ("layers.dense(x, 2, activation=tanh)", "T.layers.dense(x, 2, activation=T.tanh)"),
        ('with device("/cpu:0") { c = a @ b }', 'with T.device("/cpu:0"): c = a @ b'),
        ("shape(x)[:, none]", "T.shape(x)[:, None]"),
        ("reuse=AUTO_REUSE", "reuse=T.AUTO_REUSE"),
        ("f32", "T.float32"),
        # The program's own names, text and strings.
        ("cast(var, f32)", "T.cast(var, T.float32)"),
        ("exp(relu(shape))", "T.exp(relu(shape))"),
        ("exp(size(var))", "T.exp(size(var))"),
        ('f("run f32", range(3), np.abs(x))', 'f("run f32", range(3), np.abs(x))'),
        ("axis=", "axis="),
    ],
)
def test_code_is_respelt(language, python):
    assert spelling(PROGRAM).prose(f"so `{language}` it is") == f"so `{python}` it is"


def test_a_command_gets_one_pointer_to_the_prompt():
    assert spelling().prose("see `trace z` or `ops`") == f"see `trace z`{AT_THE_PROMPT} or `ops`"
    assert spelling().prose('use `load("a.csv")`') == f'use `load("a.csv")`{AT_THE_PROMPT}'


def lines_of_help():
    """Each line of help and each note of the code that both front ends share. A field of an f-string becomes `v`."""
    for folder in ("graph", "ops", "library", "runtime", "formats", "tf", "advice"):
        for path in sorted((Path(tfsh.__file__).parent / folder).rglob("*.py")):
            text = path.read_text(encoding="utf-8")
            for node in ast.walk(ast.parse(text)) if re.search("help|advice|note", text) else ():
                for value in _given_as_help(node):
                    yield from ((f"{path.name}:{value.lineno}", line) for line in _texts(value))


def _given_as_help(node):
    if isinstance(node, ast.keyword) and node.arg in ("help", "notes"):
        return [node.value]
    if isinstance(node, ast.Assign | ast.AugAssign):
        target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        return [node.value] if re.fullmatch(r"advice|.*\.help", target) else []
    return node.args if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "note" else []


def _texts(node):
    if isinstance(node, ast.JoinedStr):
        line = "".join(each.value if isinstance(each, ast.Constant) else "v" for each in node.values)
        yield line.replace(")v)", "), v)")  # There the field is further arguments.
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value.replace("<x>", "x")
    elif isinstance(node, ast.IfExp | ast.BinOp | ast.List):
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)


_LANGUAGE = re.compile(
    r"\b([fi](16|32|64)|sgd|adam)\b|[=(\[,] ?(true|false|none|\?)[,)\]]|=(true|false|none)|feed \S+="
)
_CODE = re.compile(r"\w\(|\w=|\w\[")


def test_all_code_in_help_is_between_backticks_and_valid_in_both_front_ends(workspace):
    faults, python, count = [], spelling(), 0
    for place, line in lines_of_help():
        pieces = line.split("`")
        if _LANGUAGE.search(python.prose(line)) or _CODE.search(" ".join(pieces[::2])):
            faults.append((place, line))
        for code in pieces[1:-1:2]:
            if _CODE.search(code) and not code.endswith("=") and not code.startswith(("tfsh ", "pip ", ".")):
                count += 1
                try:
                    in_a_call = "f({})" if re.match(r"\w+=", code) else "{}"
                    parse(Source(re.sub("^feed ", "run z feed ", in_a_call.format(code))), workspace.commands)
                    if AT_THE_PROMPT not in (spelt := python.prose(f"`{code}`")):
                        ast.parse(in_a_call.format(spelt.strip("`")))
                except (TfshError, SyntaxError):
                    faults.append((place, code))
    assert count > 100
    assert not faults, "\n".join(map(str, faults))
