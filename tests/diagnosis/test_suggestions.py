"""Each suggestion is applied, in both front ends. The diagnostic must go, and the intended value come."""

import re

import pytest

from tfsh.diagnosis.mending import mended
from tfsh.display.diagnostics import as_text
from tfsh.errors import TfshError
from tfsh.v1.process import PythonContext
from tfsh.v1.program import PythonProgram, leaving_no_trace

HEAD = "import numpy as np\nimport tensorflow as tf\ns = tf.Session()\n"
ROWS = "x = tf.placeholder(tf.float32, [None, 2])\ny = tf.reduce_sum(x * [1.0, 10.0])\nX = np.arange(6).reshape(3, 2)\n"
HALF = "n = tf.constant([1, 2])\nh = tf.constant(0.5)\n"

# Programs that both front ends read, and what each prints once it is mended.
CERTAIN = [
    (HALF + "print(s.run(n * h))", "[0.5 1. ]"),
    (HALF + "print(s.run(h * (n + 1)))", "[1.  1.5]"),
    (HALF + "print(s.run(n * 1.5))", "[1.5 3. ]"),
    (HALF + "print(s.run(tf.sqrt(n * n)))", "[1. 2.]"),
    (HALF + "print(s.run(tf.add(x=h, y=n)))", "[1.5 2.5]"),
    (HALF + "ns = [n]\nprint(s.run(ns[0] * h))", "[0.5 1. ]"),
    (HALF + "f = lambda k: k * h\nprint(s.run(f(n)))", "[0.5 1. ]"),
    (ROWS + "print(s.run(y, feed_dict={x: X.T}))", "96.0"),
    (ROWS + "print(s.run(y, {x: X[1]}))", "32.0"),
    (ROWS + "print(s.run(y, {'Placeholder:0': X[:, :, None]}))", "96.0"),
    ("c = tf.placeholder(tf.int32, [None, 1])\nprint(s.run(c * 2, {c: [1, 2]}).tolist())", "[[2], [4]]"),
    ("c = tf.placeholder(tf.int32, [None])\nprint(s.run(c * 2, {c: np.eye(2)}))", "[0 2]"),
]
LIKELY = [
    (ROWS + "print(s.run(y))", "0.0"),
    (ROWS + "k = tf.placeholder(tf.float32)\nprint(s.run(y * k, {x: X}))", "96.0"),
    (ROWS + "Z = X.T\nprint(s.run(y, {x: Z}))", "96.0"),
    ("w = tf.Variable(2.0)\nprint(s.run(w))", "2.0"),
    ("w = tf.Variable(2.0)\ns.run(w.initializer)\nv = tf.Variable(3.0)\nprint(s.run(w * v))", "6.0"),
    ("total = tf.constant(2)\nprint(s.run(totl))", "2"),
    ("print(s.run(tf.reduce_summ([1, 2])))", "3"),
    ("print(s.run(tf.reduce_sum([[1, 2]], dim=1)))", "[3]"),
    ("a = tf.ones([1, 2])\nb = tf.ones([3, 2])\nprint(s.run(tf.matmul(a, b)))", "[[2. 2. 2.]]"),
]


@pytest.fixture
def in_python(workspace, tmp_path, capsys):
    def run(text):
        (tmp_path / "lab.py").write_text(text)
        with leaving_no_trace(str(tmp_path)):
            PythonProgram(str(tmp_path / "lab.py"), [], PythonContext(workspace.context.output)).run()
        return capsys.readouterr().out

    return run


@pytest.fixture(params=["language", "python"])
def run_afresh(request, workspace, run_tfs, in_python):
    def in_the_language(text):
        workspace.clear()
        return run_tfs(text)

    return in_python if request.param == "python" else in_the_language


def failure(run, text):
    with pytest.raises(TfshError) as caught:
        run(text)
    return caught.value.diagnostic


@pytest.mark.parametrize(("program", "printed"), CERTAIN + LIKELY)
def test_a_suggestion_mends_the_program(run_afresh, program, printed):
    found = failure(run_afresh, HEAD + program)
    assert mended(found), as_text(found)
    assert found.suggestion.certain == ((program, printed) in CERTAIN)
    assert run_afresh(mended(found)).strip() == printed


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("w = var 2.0; run w", "2.0"),
        ("x = placeholder f32[?, 2]\nrun x + 1 feed x=[1, 2]", "[[2. 3.]]"),
        ("a = const 2\nprint(max(run a, 3))", "3"),
    ],
)
def test_a_certain_suggestion_for_the_languages_own_forms(workspace, run_tfs, program, printed):
    found = failure(run_tfs, program)
    workspace.clear()
    assert found.suggestion.certain
    assert run_tfs(mended(found)).strip() == printed


def test_no_init_is_put_inside_a_loop(run_tfs):
    assert mended(failure(run_tfs, "w = var 1.0\nfor i in range(3) { run assign_add(w, 1.0) }")) is None


def test_fix_leads_a_newcomer_to_a_working_line(workspace, run_tfs):
    typed = ["a = const 3.0 f32; z = a + b; run z feed x=3"]
    workspace.type_ahead = typed.append
    for wanted in ("b = placeholder f32; z = a + b; run z feed x=3", "run z feed b=3"):
        assert "`placeholder`" in failure(run_tfs, typed[-1]).help.replace("b = placeholder f32", "placeholder")
        assert run_tfs("fix") == ""
        assert typed[-1] == wanted
    assert run_tfs(typed[-1]) == "6.0\n"


def test_python_points_at_operands_by_the_lines_own_names(in_python):
    program = "def layer(rows):\n    return tf.matmul(rows, tf.ones([3, 1]))\nx = tf.ones([2, 5])\nlayer(x)"
    report = as_text(failure(in_python, HEAD + program))
    assert "rows has 5 columns (made on line 6)" in report
    assert "^^^^  ^^^^^^^^^^^^^^^ tf.ones([3, 1]) has 3 rows" in report


@pytest.mark.parametrize(
    "program",
    [
        "loss = tf.constant(1.0)\nfor i in range(2):\n    loss = s.run(loss)",
        "loss = tf.placeholder(tf.float32)\ny = loss + 1\nloss = np.ones(2)\ns.run(y, {loss: loss})",
        "loss = tf.placeholder(tf.float32)\ny = loss + 1\nloss = 3.0\ns.run(y, {loss: loss})",
    ],
)
def test_python_explains_a_name_that_was_rebound(in_python, program):
    found = failure(in_python, HEAD + program)
    assert found.name == "name-rebound"
    assert re.match(r"`loss` was .* until line 6 bound it to", found.message)
