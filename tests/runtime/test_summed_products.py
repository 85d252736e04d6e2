"""A loop's gradient for large weights, summed in few products, agrees with that of a watched run."""

import numpy as np
import pytest

from tfsh.runtime import summed_products
from tfsh.runtime.observer import Listener, Observer
from tfsh.runtime.session import RunRequest

START = """
x = placeholder f32[?, 128]; turns = placeholder i32[]
def repeated(step, start) { return while_loop(lambda i, h: i < turns, lambda i, h: (i + 1, step(h)), [0, start])[1] }
"""
CELLS = {
    "plain": "lambda h: tanh(h @ w)",
    "linear": "lambda h: h @ w",
    "twice": "lambda h: tanh(h @ w) @ w",
    "nested": "lambda h: repeated(lambda g: tanh(g @ w), h)",
    "branch": "lambda h: cond(reduce_sum(h) > 0, lambda: h @ w, lambda: -h)",
}


@pytest.fixture
def run_cell(workspace, run_tfs):
    def run(x, turns, observer=None):
        names = workspace.names
        request = RunRequest(names["slopes"], {names["x"]: x, names["turns"]: turns})
        return workspace.context.session.execute(request, observer)

    def build(cell, weights="np.random.randn(128, 128) / 12"):
        run_tfs(f"np.random.seed(0); w = constant({weights}, f32)")
        run_tfs(f"{START}slopes = gradients(repeated({CELLS[cell]}, x), [w, x])")
        return run

    return build


@pytest.mark.parametrize("cell", CELLS)
def test_the_sums_agree(run_cell, monkeypatch, cell):
    monkeypatch.setattr(summed_products, "_MOST_WAITING", 2000)  # three turns of three rows
    run = run_cell(cell)
    for rows, turns in [(3, 0), (3, 1), (3, 3), (3, 5), (0, 2), (70, 2)]:
        x = np.random.default_rng(0).random((rows, 128))
        for got, wanted in zip(run(x, turns), run(x, turns, Observer()), strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4, rtol=1e-4)


def test_many_turns_take_one_product(run_cell, monkeypatch):
    counts, at_once = [], summed_products.SummedProduct._at_once

    def counted(self, pairs, earlier):
        counts.append(len(pairs))
        return at_once(self, pairs, earlier)

    monkeypatch.setattr(summed_products.SummedProduct, "_at_once", counted)
    run_cell("plain")(np.ones((2, 128)), 9)
    assert counts == [9]


def test_an_overflow_is_heard_from_the_node_and_the_turn_that_made_it(workspace, run_cell):
    class Faults(Listener):
        def float_fault(self, step, inputs):
            self.first.setdefault(step.op.name, inputs)

    def heard(observer):
        listener.first = {}
        slopes = run(np.full((1, 128), 3e37), 12, observer)
        return listener.first, slopes

    run = run_cell("linear", "np.eye(128)")
    listener = workspace.context.listener = Faults()
    watched = heard(Observer())
    assert any(name.endswith("while_grad/Add") for name in watched[0])
    np.testing.assert_equal(heard(None), watched)
