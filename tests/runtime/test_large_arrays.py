"""The kernels for large arrays give what the plain ones give. Here 40 elements count as large."""

import signal

import numpy as np
import pytest

from tfsh.runtime import large_arrays, threads

EACH = """
np.random.seed(1)
x = placeholder f32[?, 5, 3, 2]; y = placeholder f32[?, 5, 3, 2]
def other(shape) { return const np.random.randn(*shape) f32 }
others = [y, 3.0] + [other(shape) for shape in [[2], [3, 2], [5, 3, 2], [1], [3, 1], [1, 1, 1, 1, 2]]]
fetches = [relu(x), bias_add(x, others[2]), bias_add(x, other([5]), "NCHW")] + gradients(relu(x), x, y)
for b in others { fetches = fetches + [x + b, x - b, x * b, x / b, b - x] }
for axes in [0, [0, 1], [0, 1, 2], [2, 0, 1], [1, 2], [0, 1, 2, 3], [-4, -3, -2]] {
  fetches = fetches + [reduce_sum(y, axes), reduce_sum(y, axes, keepdims=true)]
}
a = np.random.randn(7, 5, 3, 2); b = np.round(np.random.randn(7, 5, 3, 2) * 9)
found = (run fetches feed x=a, y=b) + (run fetches feed x=a / b, y=b) + (run fetches feed x=a[:1], y=b[:1])
"""
TRAINING = """
w = var random_normal([11, 7], seed=1)
loss = reduce_sum(square(w - 1))
train = OPTIMIZER.minimize(loss)
init
first = run w
for _ in range(34) { run train }
found = [first, (run w * 1, train)[0]] + (run global_variables())
"""
OPTIMIZERS = [
    *(f"{name}Optimizer(0.01)" for name in ("GradientDescent", "Adam", "Adagrad", "Adadelta", "RMSProp", "Ftrl")),
    *(f"Proximal{name}Optimizer(0.01, 0.1)" for name in ("GradientDescent", "Adagrad")),
    "MomentumOptimizer(0.01, 0.9, use_nesterov=true)",
    "RMSPropOptimizer(0.01, momentum=0.5, centered=true)",
]


@pytest.fixture
def check(workspace, run_tfs, monkeypatch):
    def both_ways(program):
        workspace.context.hardware.prefer("CPU:0")
        run_tfs(program)
        plain, cuts, cut = workspace.names["found"], [], large_arrays.cores.cut
        monkeypatch.setattr(large_arrays.cores, "cut", lambda *sizes: cuts.append(sizes) or cut(*sizes))
        monkeypatch.setattr(threads, "LARGE_ARRAY", 40)
        for name, size in {"LARGE_ARRAY": 40, "_LONG_ROW": 6, "_WEIGHTS_AT_ONCE": 20}.items():
            monkeypatch.setattr(large_arrays, name, size)
        run_tfs("reset" + program)
        assert cuts
        for found, wanted in zip(workspace.names["found"], plain, strict=True):
            np.testing.assert_array_equal(found, wanted, strict=True)

    return both_ways


def test_arithmetic_relu_and_sums(check):
    check(EACH)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_optimizers(check, optimizer):
    check(TRAINING.replace("OPTIMIZER", optimizer))


@pytest.mark.parametrize("shape", [[200_000, 2, 1], [3000, 8, 8, 1]])
def test_a_sum_into_one_channel_keeps_its_digits(workspace, run_tfs, shape):
    workspace.context.hardware.prefer("CPU:0")
    run_tfs(f"x = placeholder f32{shape}; axes = list(range({len(shape) - 1}))")
    run_tfs(f"found = run reduce_sum(x, axes) feed x=np.full({shape}, 0.1)")
    assert workspace.names["found"] == pytest.approx([np.prod(shape) / 10], rel=1e-6)


def test_ctrl_c_waits_until_every_part_of_a_variable_has_moved(workspace, run_tfs, monkeypatch):
    def pressing(work, parts):
        for part in parts:
            work(part)
            signal.raise_signal(signal.SIGINT)

    workspace.context.hardware.prefer("CPU:0")
    run_tfs("w = var zeros([500, 500]); train = sgd(1.0).apply_gradients([(ones([500, 500]), w)]); init")
    monkeypatch.setattr(large_arrays.cores, "for_each", pressing)
    with pytest.raises(KeyboardInterrupt):
        run_tfs("run train")
    run_tfs("found = run w")
    assert np.unique(workspace.names["found"]).tolist() == [-1]
