"""`export`: frozen graphs and Python programs. scripts/check_exports.py runs them on TensorFlow itself."""

import ast
import base64
import runpy
from pathlib import Path

import numpy as np
import pytest

from tfsh.formats.python import spelling
from tfsh.ops.core.literals import to_literal


def test_freezing_keeps_only_what_is_needed_with_todays_values(run_tfs, workspace):
    run_tfs("""
        x = placeholder f32 name="x"; w = var 2.0 name="w"
        y = multiply(w, x, name="y")
        train = sgd(1.0).minimize(y)
        init; run feed x=5 do train
        export "m.pb" freeze=y
        reset; import "m.pb"
    """)
    assert [op.type for op in workspace.context.graph.operations] == ["Placeholder", "Const", "Identity", "Mul"]
    assert run_tfs('run "y:0" feed "x:0"=2') == "-6.0\n"


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ('export "m.pb" freeze=w', "uninitialized"),
        ('init; export "m.pb" freeze=w.assign_add(1.0)', "not-a-variable"),
        ('export "m.pb" freeze=3', "bad-argument"),
        ('export "m.txt"', "bad-argument"),
    ],
)
def test_an_export_that_fails_writes_nothing(error_of, statement, name):
    assert error_of(f"w = var 1.0\n{statement}").name == name
    assert not list(Path().iterdir())


def test_the_program_reads_as_a_person_would_write_it(run_tfs):
    run_tfs(
        'x = placeholder f32[?, 3]\nW = var truncated_normal([3, 2], stddev=0.1)\ny = relu(x @ W + 1)\nexport "m.py"'
    )
    lines = Path("m.py").read_text().splitlines()
    assert [line for line in lines if " = " in line and not line.startswith("#")] == [
        'x = tf.placeholder(dtype=tf.float32, shape=[None, 3], name="Placeholder")',
        'truncated_normal = tf.truncated_normal([3, 2], 0.0, 0.1, dtype=tf.float32, name="truncated_normal")',
        'W = tf.Variable(truncated_normal, name="Variable")',
        'matmul = tf.matmul(x, W, name="matmul")',
        'add = tf.add(matmul, 1.0, name="add")',
        'y = tf.nn.relu(add, name="Relu")',
    ]
    assert "# y = relu(x @ W + 1)" in lines


def test_the_program_keeps_summaries_stated_shapes_and_loops(run_tfs):
    run_tfs("""
        p = placeholder f32; p.set_shape([2])
        curve = summary.histogram("all p", p)
        n = while_loop(lambda i: i < 3, lambda i: i + 1, [0])
        export "m.py"
    """)
    program = Path("m.py").read_text()
    assert "\np.set_shape([2])\n" in program
    assert '\ncurve = tf.summary.histogram("all_p", p)\n' in program
    assert "\nMerge_output.op._update_input(1, while_NextIteration)" in program


def test_names_that_differ_only_in_case_are_given_exactly(run_tfs):
    run_tfs('x = placeholder f32; x - 1; subtract(x, 2, name="Sub/"); export "m.py"')
    assert all(f'name="{name}/"' in Path("m.py").read_text() for name in ("sub", "Sub"))


def test_names_and_strings_stay_data(run_tfs):
    run_tfs(r"""
        class = const "\"\"\"'); marker() #\n\\"
        node = const 1; fi = const 3; __debug__ = Print(node, [fi], "\"\nmarker()")
        export "m.py"
    """)
    tree = list(ast.walk(ast.parse(Path("m.py").read_bytes())))
    assert not [each for each in tree if isinstance(each, ast.Name) and each.id == "marker"]
    assert b'"""\'); marker() #\n\\' in [each.value for each in tree if isinstance(each, ast.Constant)]
    assigned = [each.targets[0].id for each in tree if isinstance(each, ast.Assign)]
    assert assigned == ["class_1", "node_1", "fi", "n__debug__"]


@pytest.mark.parametrize("count", [300, 3000])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i8", "u1"])
def test_a_constant_keeps_every_bit(dtype, count):
    array = np.frombuffer(np.random.default_rng(0).bytes(count * int(dtype[1])), dtype).reshape(-1, 3)
    written = spelling.constant_arguments(to_literal(array))[0]
    np.testing.assert_array_equal(np.array(eval(written, {"np": np, "base64": base64}), dtype), array)


def test_the_check_of_exports_neither_copies_nor_changes_a_programs_folder(tmp_path, monkeypatch):
    (own := tmp_path / "own").mkdir()
    monkeypatch.chdir(own)
    Path("data.csv").write_text("1,2\n")
    Path("p.tfs").write_text('w = var load("data.csv"); init; save "w.npz"; run w * 2, write_file("out.txt", "a")')
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "check_exports.py"))
    (case,) = script["cases_of"](Path("p.tfs"), tmp_path / "scratch")
    assert {step["fetch"] for step in case.steps["graph.pb"]} == {"Variable/Assign", "mul:0", "Variable:0"}
    assert sorted(file.name for file in own.iterdir()) == ["data.csv", "p.tfs"]
    assert not list((tmp_path / "scratch").rglob("*.csv"))
