"""Operators and elementwise ops: what their errors teach, and the kinds that only imported graphs hold."""

import subprocess
import sys

import numpy as np
import pytest

from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_value
from tfsh.ops.table import op_table


@pytest.mark.parametrize(
    ("program", "kind", "name", "advice"),
    [
        ("n = const [1, 2]; n * 0.5", "TypeError", "dtype-mismatch", "cast(n, f32)"),
        ("n = const [1, 2]; 0.5 < n", "TypeError", "dtype-mismatch", "cast(n, f32)"),
        ("hit = const [true]; hit * 2", "TypeError", "dtype-mismatch", "cast(hit, f32)"),
        ("hit = const [true]; reduce_mean(hit)", "TypeError", "dtype-not-allowed", "cast(hit, f32)"),
        ("x = const [1.0]; add_n(x)", "TypeError", "bad-argument", "reduce_sum"),
        ("x = const 1.0; x > 0 & x < 1", "TypeError", "dtype-mismatch", "parentheses"),
        ("n = const [3, 4]; clip_by_norm(n, 1)", "TypeError", "dtype-not-allowed", "cast(n, f32)"),
        ("x = const [1.0, 2]; where(x > 1, x, 0)", "ValueError", "shape-mismatch", "zeros_like(x)"),
        ("x = const [1.0, 2]; where(x > 1, 1, 0)", "ValueError", "shape-mismatch", "does not broadcast"),
        ("x = const [1.0, 2]; reduce_sum(x, 1)", "ValueError", "bad-axis", "from 0 to 0"),
        ("x = const [1.0, 2]; run argmax(x, 1)", "InvalidArgumentError", "bad-axis", "from 0 to 0"),
        ("x = const 1; run x % 0", "InvalidArgumentError", "division-by-zero", "maximum"),
        ("x = const 1; run cast(x, string)", "UnimplementedError", "not-supported", "as_string(x)"),
        ("run check_numerics(log(0.0), 'loss')", "InvalidArgumentError", "not-finite", "trace"),
        ("divide(1, 0)", "ZeroDivisionError", "division-by-zero", "divisor"),
    ],
)
def test_an_error_names_the_fix(error_of, program, kind, name, advice):
    error = error_of(program)
    assert (error.kind, error.name) == (kind, name)
    assert advice in error.help


def test_equality_builds_a_node_except_against_none(run_tfs):
    assert run_tfs("x = const [1, 2]; print (2 == x).op.type, (run x != 2), x == none, none != x") == (
        "Equal [ True False] False True\n"
    )


@pytest.mark.parametrize(
    ("op_type", "x", "y", "expected"),
    [
        ("Div", [7, -7], 2, [3, -3]),
        ("Div", [7.0, -7.0], 2.0, [3.5, -3.5]),
        ("Mod", [7, -7], 2, [1, -1]),
        ("DivNoNan", [1.0, 1.0], [0.0, 4.0], [0, 0.25]),
        ("AddV2", [1, 2], 3, [4, 5]),
    ],
)
def test_ops_of_imported_graphs(graph, op_type, x, y, expected):
    assert static_value(build(op_table()[op_type], x, y)).tolist() == expected


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_sigmoid_overflows_nowhere(dtype):
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        y = op_table()["Sigmoid"].kernel(np, np.array([-np.inf, -1000, 0, 1000, np.inf], dtype))
    assert (y.dtype, y.tolist()) == (dtype, [0, 0, 0.5, 1, 1])


def test_the_families_import_one_another_in_any_order():
    program = """
import importlib, sys
for first in ("arithmetic", "logic", "reductions", "slopes", "unary"):
    for name in [name for name in sys.modules if name.startswith("tfsh.ops")]:
        del sys.modules[name]
    importlib.import_module("tfsh.ops.math." + first)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_text_that_keeps_doubling_stops_at_the_limit(error_of, monkeypatch):
    monkeypatch.setattr("tfsh.memory.at_hand", lambda: 1000)
    assert error_of("s = const 'a'\nfor _ in range(28) { s = s + s }\nrun do s").name == "too-large"
