"""A loop's gradient for a large tensor, added up from many turns at once, agrees with that of a watched run."""

import numpy as np
import pytest

from tfsh.ops.core import cores
from tfsh.runtime import loop_sums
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
    "slices": "lambda h: tanh(h * w[size(h) % 5] + w[:, 3] + w[none, 2, ::-1])",
    "rows": "lambda h: tanh(h + gather(w, argmax(h, 1)) * reduce_sum(gather(w, [[1, 1], [2, 0]])))",
    "mixed": "lambda h: tanh(h @ w + w[0])",
    "read whole too": "lambda h: tanh(h @ w + reduce_mean(w))",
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
    monkeypatch.setattr(loop_sums, "_MOST_WAITING", 0)  # Then three turns of 20 rows may wait.
    run = run_cell(cell)
    for rows, turns in [(3, 0), (3, 1), (3, 3), (20, 5), (0, 2), (70, 2)]:
        x = np.random.default_rng(0).random((rows, 128))
        for got, wanted in zip(run(x, turns), run(x, turns, Observer()), strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("cell", "terms"), [("plain", 1), ("twice", 2), ("slices", 3), ("rows", 2), ("mixed", 2)])
def test_many_turns_are_added_at_once(run_cell, monkeypatch, cell, terms):
    done, at_once = [], loop_sums.LoopSum._at_once

    def counted(self, waiting, earlier):
        total = at_once(self, waiting, earlier)
        done.append((len(waiting.noted), total is not None))
        return total

    monkeypatch.setattr(loop_sums.LoopSum, "_at_once", counted)
    run_cell(cell)(np.ones((2, 128)), 9)
    assert done == [(9 * terms, True)]


@pytest.mark.parametrize(
    ("cell", "turns", "begun"), [("plain", 9, 3), ("plain", 10, 3), ("twice", 5, 2), ("mixed", 9, 0)]
)
def test_products_that_are_begun_during_the_loop_are_each_added_once(run_cell, monkeypatch, cell, turns, begun):
    jobs, begin = [], cores.begin
    monkeypatch.setattr(cores, "begin", lambda work: jobs.append(work) or begin(work))
    monkeypatch.setattr(loop_sums, "_WORTH_HANDING_OVER", 128 * 128)  # Three terms of 25 rows reach that.
    run, x = run_cell(cell), np.random.default_rng(0).random((25, 128))
    for got, wanted in zip(run(x, turns), run(x, turns, Observer()), strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-4, rtol=1e-4)
    assert len(jobs) == begun


def test_a_term_that_is_the_same_in_every_turn_is_added_too(run_tfs):
    printed = run_tfs("""
        w = ones([128, 128])
        _, h = while_loop(lambda i, h: i < 4, lambda i, h: (i + 1, h + w[0, 0] * 3), [0, 0.0])
        run reduce_sum(gradients(h, w)[0])
    """)
    assert printed == "12.0\n"


def test_a_loop_in_a_custom_gradient_may_broadcast_its_terms(run_tfs):
    printed = run_tfs("""
        def back(dy) {
          turn = lambda i, total: (i + 1, total + unsorted_segment_sum(dy[:2], [0, 0], rows))
          return while_loop(lambda i, total: i < 3, turn, [0, zeros_like(dy)])[1]
        }
        x = placeholder f32[?, ?]; rows = placeholder i32[]
        y = custom_gradient(lambda x: (x * 1, back))(x)
        run reduce_min(gradients(y, x)[0]) feed x=np.ones([200, 200]), rows=1
    """)
    assert printed == "6.0\n"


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
