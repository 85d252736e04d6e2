"""Each op's formula, which `help` and `backprop` show, gives what its gradient does."""

import itertools

import numpy as np
import pytest

from tfsh.library.gradients import gradients
from tfsh.ops.core.building import build_op
from tfsh.ops.core.sources import constant
from tfsh.ops.table import op_table

WORDS = {
    **{name: getattr(np, name) for name in ("sign", "sin", "cos", "exp", "log", "where")},
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softmax": lambda x: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True),
    "row_sums": lambda x: x.sum(axis=1, keepdims=True),
    "one_hot": lambda labels: np.eye(2)[labels],
    "n": 4,
}
FLOATS = [np.array([[0.3, 7.0], [-1.2, 0.8]]), np.array([[0.4, 0.6], [0.9, 0.1]])]
OTHERS = {"condition": [[True, False], [False, True]], "reduction_indices": [0, 1], "bias": np.array([1.0, 2.0])}
FLIPS = [{"transpose_a": a, "transpose_b": b} for a, b in itertools.product([False, True], repeat=2)]
CASES = [
    (name, attrs)
    for name, each in op_table().items()
    if each.derivative
    for attrs in (FLIPS if name == "MatMul" else [{}])
]


@pytest.mark.parametrize(("name", "attrs"), CASES, ids=str)
def test_a_formula_gives_the_gradient(workspace, graph, name, attrs):
    op_def = op_table()[name]
    others = OTHERS | ({"labels": [1, 0]} if name.startswith("Sparse") else {})
    floats = iter(np.abs(FLOATS) if name in ("Log", "Log1p", "Sqrt", "Rsqrt", "Pow") else FLOATS)
    given = {x.name: np.array(others[x.name]) if x.name in others else next(floats) for x in op_def.inputs}
    xs = [constant(value) for value in given.values()]
    op = build_op(op_def, [xs] if name == "AddN" else xs, None, attrs)
    run, y = workspace.context.session.run, op.outputs[0]
    result = run(y)
    grad = np.arange(2.0, 2 + result.size).reshape(result.shape)
    words = {**WORDS, **op.attrs, **given, op_def.outputs[0].name: result}
    words["grad"] = grad[:, None] if grad.ndim == 1 else grad
    for x, formula in zip(xs, op_def.derivatives(op.attrs), strict=False):
        if formula:
            found = np.broadcast_to(eval(formula, words), (2, 2))
            expected = run(gradients(y, x, constant(grad))[0])
            assert (found.sum(axis=0) if expected.ndim == 1 else found) == pytest.approx(expected, rel=1e-3)


def test_help_gives_the_derivative(run_tfs):
    assert "d loss / d x = grad * y * (1 - y)" in run_tfs("help Sigmoid")
