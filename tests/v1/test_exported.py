"""An exported program runs in tfsh's own Python, and builds a graph that gives the same values."""

from pathlib import Path

import pytest

START = "set_random_seed(1)\nx = const [[1.0, 2.0], [3.0, 4.0]]\nw = var truncated_normal([2, 2], seed=2)\n"


@pytest.mark.parametrize(
    "program",
    [
        "y = reduce_mean(relu(x @ w + 1)); train = adam(0.1).minimize(y)",
        "y = reduce_sum(softmax(x / w)[:, 0] + (x // 2 + x % 3)[0]); train = sgd(0.1).minimize(y)",
        "y = reduce_sum(max_pool(conv2d(reshape(x, [1, 2, 2, 1]), reshape(w, [2, 2, 1, 1]), [1, 1, 1, 1], 'SAME'), "
        "[1, 2, 2, 1], [1, 2, 2, 1], 'SAME')); train = MomentumOptimizer(0.1, 0.9).minimize(y)",
        "y = while_loop(lambda i, t: i < 3, lambda i, t: (i + 1, t @ w), [0, x])[1]\n"
        "train = w.assign(cond(w[0, 0] > 0, lambda: w * 2, lambda: w - 1))",
    ],
    ids=["adam", "slices", "convolution", "control flow"],
)
def test_it_trains_alike(run_tfs, python, program):
    want = run_tfs(f'{START}{program}\nexport "model.py"\ninit\nrun do train\nrun do train\nprint run y')
    ran = python(Path("model.py").read_text() + "        session.run(train); session.run(train); print(session.run(y))")
    assert ran.status == 0, ran.err
    assert ran.out.partition("\n")[2] == want
