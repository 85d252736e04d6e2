"""`tfsh -i FILE.py` and `source "file.py"`, and the places that must refuse Python."""

from pathlib import Path

import pytest

import tfsh
from tfsh import cli
from tfsh.graph import current
from tfsh.v1.prompt import run_for

TRAINED = """import tensorflow as tf
w = tf.get_variable("w", initializer=1.0)
y = w * 2
def thrice(t): return t * 3
def fails(): return 1 / 0
with tf.Session() as sess:
    sess.run(w.initializer)
    sess.run(w.assign(5.0))
"""
MARKS = "open('ran', 'w').close()"


@pytest.fixture
def workspace(workspace, monkeypatch):
    monkeypatch.setattr(current, "_OF_THE_PROCESS", [])
    workspace.run_python = run_for
    return workspace


@pytest.mark.parametrize("ending", ["", "tf.matmul(w, w)", "raise SystemExit(2)"])
def test_names_graph_and_values_stay_however_it_ends(python, ending):
    ran = python(TRAINED + ending, flags=["-i"], typed="run y\nsess.run(thrice(y))\ntrace y")
    assert ran.out.startswith("10.0\n30.0\n")
    assert " y " in ran.out
    assert ("lab.py:9:" in ran.err) == ("matmul" in ending)


def test_source_can_be_repeated_after_an_edit_and_undone(run_tfs):
    Path("lab.py").write_text(TRAINED + "from sizes import size")
    Path("sizes.py").write_text("size = 1")
    assert run_tfs('before = const 7\nsource "lab.py"\nrun y\nsize') == "10.0\n1\n"
    assert run_tfs("undo\nrun before + 1") == "8\n"
    Path("sizes.py").write_text("size = 22")
    assert run_tfs('source "lab.py"\nsize\nw.name') == "22\nw:0\n"


def test_a_program_may_recurse_as_deep_as_under_python(run_tfs, error_of):
    Path("lab.py").write_text("def down(n):\n    global depth\n    depth = n\n    down(n + 1)\ndown(0)")
    assert error_of('source "lab.py"').name == "too-deep"
    assert 950 < int(run_tfs("depth")) < 1010


def test_what_a_failed_program_built_stays(run_tfs, error_of):
    Path("lab.py").write_text(TRAINED + "fails()")
    error = error_of('source "lab.py"')
    assert (error.kind, error.span.text) == ("ZeroDivisionError", "1 / 0")
    assert run_tfs("run y") == "10.0\n"
    assert error_of("fails()").kind == "ZeroDivisionError"


def test_a_failed_statement_is_taken_back_from_the_programs_graph(run_tfs, error_of, workspace):
    Path("lab.py").write_text(TRAINED)
    run_tfs('source "lab.py"')
    count = len(workspace.context.graph.operations)
    error_of("matmul(y + 1, y)")
    assert len(workspace.context.graph.operations) == count


def test_a_graph_of_the_programs_own_becomes_the_default(run_tfs):
    Path("lab.py").write_text("import tensorflow as tf\nwith tf.Graph().as_default():\n    y = tf.add(2, 3)")
    assert run_tfs('source "lab.py"\nrun y') == "5\n"


def test_a_program_that_builds_nothing_leaves_the_graph(run_tfs):
    Path("data.py").write_text("xs = [1, 2]")
    assert run_tfs('a = const 3\nsource "data.py"\nrun a * xs') == "[3 6]\n"


@pytest.mark.parametrize("words", [["lab.py"], ["-c", 'source "lab.py"']])
def test_the_sandbox_refuses_python(workspace, capsys, words):
    Path("lab.py").write_text(MARKS)
    assert cli.main(["--sandbox", *words]) == 1
    assert "is Python" in capsys.readouterr().err
    assert not Path("ran").exists()


def test_a_lesson_refuses_python_until_it_is_left(run_tfs, error_of):
    Path("lab.py").write_text(MARKS)
    run_tfs("lesson 1")
    assert "is Python" in error_of('source "lab.py"').message
    assert not Path("ran").exists()
    run_tfs('lesson stop\nsource "lab.py"')
    assert Path("ran").exists()


def test_the_grader_refuses_python(workspace, capsys):
    Path("ann.py").write_text(MARKS)
    assert cli.main(["course", "new", "course"]) == 0
    cli.main(["grade", "course", "ann.py"])
    assert "is Python" in capsys.readouterr().out
    assert not Path("ran").exists()


def test_an_embedded_workspace_refuses_python(workspace):
    Path("lab.py").write_text(MARKS)
    with pytest.raises(PermissionError, match="is Python"):
        tfsh.Workspace().execute('source "lab.py"')
