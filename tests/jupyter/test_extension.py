"""`%load_ext tfsh`, in an IPython shell inside this process."""

import re
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from tfsh.advice.explanations import page
from tfsh.graph import current
from tfsh.v1 import sites
from tfsh.v1.program import leaving_no_trace


@pytest.fixture
def cell(tmp_path, monkeypatch, capsys):
    """Runs a cell, and gives all that it showed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(current, "_OF_THE_PROCESS", [])
    monkeypatch.setattr(sites, "_FINDERS", [])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    with leaving_no_trace(str(tmp_path.resolve())):
        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))

        def run(text, id=None, fails=False):
            result = shell.run_cell(text, store_history=True, cell_id=id)
            shown = re.sub(r"\x1b\[[\d;]*m", "", "".join(capsys.readouterr()))
            assert result.success != fails, shown
            return shown

        run("%load_ext tfsh\nimport numpy as np\nimport tensorflow as tf")
        yield run
        shell.cleanup()
        InteractiveShell.clear_instance()


def test_an_error_is_reported_at_its_cell(cell):
    cell("x = tf.placeholder(tf.float32, [None, 5])\nw = tf.zeros([3, 8])")
    shown = cell("\ny = tf.matmul(x, w)", fails=True)
    assert shown.startswith("error[matmul-sizes]: ValueError")
    assert "--> In[3]:" in shown
    assert "Traceback" not in shown
    assert "matmul-sizes" in cell("%tfsh explain")
    assert "Traceback" in cell("1 / 0", fails=True)


def test_a_report_names_other_cells_and_sees_into_a_timed_one(cell):
    cell("x = tf.placeholder(tf.float32)")
    shown = cell("%%time\ns = tf.Session()\nfor i in range(2):\n    s.run(x)", fails=True)
    assert "--> In[3]:4:5\n4 |     s.run(x)" in shown
    assert "made on line 1 of In[2]" in shown
    assert "get_ipython" not in shown


def test_a_warning_comes_each_time_that_its_cell_runs(cell):
    cell("v = tf.Variable(1.0)")
    for _ in range(2):
        assert "warning[assign-never-run]" in cell("tf.assign(v, 2.0)\nprint(1)")


def test_names_and_graph_are_shared_both_ways(cell):
    cell("a = tf.constant(3.0)\ndef twice(x): return x * 2")
    assert cell("%%tfsh\nb = twice(a) + 1\nnote = f'{1 + 1} $HOME'\nprint run b") == "7.0\n"
    assert cell("print(tf.Session().run(b * 2), note, b.graph is tf.get_default_graph())") == "14.0 2 $HOME True\n"
    assert "Mul" in cell("%tfsh draw b")
    assert "get_ipython" not in cell("%tfsh names")
    cell("del a")
    assert "error[unknown-name]" in cell("%tfsh a", fails=True)
    cell("%tfsh reset")
    assert cell("print(len(tf.get_default_graph().get_operations()))") == "0\n"


@pytest.mark.parametrize(
    "training",
    [
        "s = tf.Session()\ns.run(w.assign(5.0))",
        "s = tf.InteractiveSession()\nw.assign(5.0).eval()",
        "with tf.Session() as s:\n    s.run(w.assign(5.0))",
        "with tf.Graph().as_default(), tf.Session() as s:\n    w = tf.Variable(5.0)\n    s.run(w.initializer)",
    ],
)
def test_the_language_runs_in_the_notebooks_session(cell, training):
    cell("w = tf.Variable(1.0)" if "Graph" not in training else "pass")
    cell(training)
    assert cell("%tfsh print run w") == cell("%tfsh print run w") == "5.0\n"
    if training.startswith("with"):
        assert "closed-session" in cell("s.run(w)", fails=True)
        assert cell("print(tf.get_default_session())") == "None\n"


def test_a_session_that_has_not_run_yet_is_the_one(cell):
    cell("w = tf.Variable(1.0)\ns = tf.Session()")
    cell("%tfsh init")
    assert cell("print(s.run(w))") == "1.0\n"


def test_a_failed_statement_takes_back_only_its_own_nodes(cell):
    cell("%tfsh a = const 1.0")
    cell("b = a + 1")
    shown = cell("%%tfsh\nc = b * 2\nd = exp(c) + nothing", fails=True)
    assert "--> In[4]:3:" in shown
    assert "nothing-to-undo" in cell("%tfsh undo", fails=True)
    assert cell("print(c.graph.get_operations()[-1].type, tf.Session().run(c))") == "Mul 4.0\n"


def test_a_lesson_leaves_the_notebook_alone(cell):
    assert "error[no-lesson]" in cell("%tfsh lesson 1", fails=True)


X = "x = tf.placeholder(tf.float32, [None, 2])"
W = "w = tf.Variable([1.0])"


@pytest.mark.parametrize(
    "cells",
    [
        [W, W],
        [X, "y = x * 2", X],
        [X, "h = tf.layers.dense(x, 3)", "h = tf.layers.dense(x, 3)"],
        [X, "s = tf.summary.scalar('m', tf.reduce_mean(x))", "s = tf.summary.scalar('m', tf.reduce_mean(x))"],
        ["g = tf.Graph()", *[f"with g.as_default():\n    {W}"] * 2],
        [(W, "one"), ("w = tf.Variable([2.0])", "one")],
        ["%%tfsh\n" + page("cell-run-twice").example("Wrong")] * 2,
    ],
)
def test_a_cell_that_is_run_twice(cell, cells):
    shown = [cell(*each) if isinstance(each, tuple) else cell(each) for each in cells]
    assert [each.count("warning[cell-run-twice]") for each in shown] == [0] * (len(cells) - 1) + [1]


@pytest.mark.parametrize(
    "cells",
    [
        [f"tf.reset_default_graph()\n{W}"] * 2,
        [W, "tf.reset_default_graph()", W],
        [f"g = tf.Graph()\nwith g.as_default():\n    {W}"] * 2,
        ["a = tf.constant(1) + 2\nprint(tf.Session().run(a))"] * 2,
        [f"{X}\nprint(tf.Session().run(x * 2, {{x: [[1, 2]]}}))"] * 3,
        [W, *["s = tf.Session()\ns.run(tf.global_variables_initializer())"] * 2],
        [(W, "one"), ("v = tf.Variable([1.0])", "one")],
        [f"{W}  # allow: cell-run-twice"] * 2,
        ["%%tfsh\n" + page("cell-run-twice").example("Right")] * 2,
    ],
)
def test_a_second_run_that_does_no_harm(cell, cells):
    assert "warning" not in "".join(cell(*each) if isinstance(each, tuple) else cell(each) for each in cells)


def test_a_variable_that_exists_is_blamed_on_the_second_run(cell):
    cell("v = tf.get_variable('v', [1])")
    assert "this cell has run before" in cell("v = tf.get_variable('v', [1])", fails=True)


def test_loading_again_keeps_the_graph(cell):
    cell("a = tf.constant(1)")
    cell("%reload_ext tfsh")
    assert cell("print(a.graph is tf.get_default_graph())") == "True\n"
