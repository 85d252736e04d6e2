"""A training step keeps its variables on the card, and waits for the card only to fetch."""

import numpy as np
import pytest

from benchmarks import gpu_step
from tests.ops.probing import new_workspace
from tests.runtime import models, stand_in_gpu
from tfsh.runtime.backends.cuda_kernels import _unit_floats

CLASSIFIER = """
y = placeholder i64[?]; w = var ones([2, 3]); turn = var 0
train = sgd(0.5).minimize(sparse_softmax_cross_entropy_with_logits(labels=LABELS, logits=w * w), turn)
init
"""


@pytest.fixture
def gpu():
    with stand_in_gpu.installed() as cupy:
        yield cupy


def crossings(gpu, run_tfs, program):
    gpu.sent.clear(), gpu.fetched.clear()
    run_tfs(program)
    return gpu.sent, gpu.fetched


@pytest.mark.parametrize(("model", "optimizer"), models.TRAININGS)
def test_a_step_sends_its_batch_and_waits_only_at_its_end(model, optimizer, gpu, workspace, run_tfs):
    on_cpu = new_workspace()
    for each in (on_cpu, workspace):
        each.execute(models.program(model, optimizer) + "first = step(0)")
    on_cpu.execute("second = step(1)")
    sent, fetched = crossings(gpu, run_tfs, "second = step(1)")
    assert workspace.names["second"] == pytest.approx(on_cpu.names["second"], rel=1e-5)
    assert fetched == [(), ()]  # the loss, and then the adviser's look for a nan, which it takes in early steps
    # Only what follows from the batch is sent: a row for each of its 6 examples, or a list of a table's rows.
    assert [shape for shape in sent if shape[:1] != (6,) and len(shape) != 1] == []
    assert len(sent) <= (3 if model != "lstm of words" else 8)  # That one has a mask for each time step.
    session = workspace.context.session
    weights = [cell.value for cell in session.cells.values() if cell.value.ndim]
    assert {type(value) for value in weights} == {stand_in_gpu.DeviceArray}


def test_a_loop_that_fetches_nothing_waits_ever_more_rarely(gpu, run_tfs):
    run_tfs(CLASSIFIER.replace("LABELS", "y") + "for _ in range(200) { run train feed y=[0, 1] }")
    sent, fetched = crossings(gpu, run_tfs, "for _ in range(100) { run train feed y=[0, 1] }")
    assert sent == []
    assert len(fetched) <= 5


@pytest.mark.parametrize("labels", ["y", "cast(cast(y, f32) * w[:, 0], i64)"], ids=["fed", "made on the card"])
def test_a_bad_label_is_refused_in_its_own_step_and_changes_nothing(labels, gpu, run_tfs, error_of):
    run_tfs(CLASSIFIER.replace("LABELS", labels))
    assert "there is no class 3" in error_of("run train feed y=[0, 3]").message
    assert run_tfs("run reduce_sum(w), turn") == "6.0\n0\n"


@pytest.mark.parametrize(
    "node",
    [
        "gather_nd(m, [i])",
        "scatter_nd([i], [1.0], const([2, 2], i64))",
        "in_top_k(m, i, 1)",
        "cast(m, i64) ** i",
        "argmax(m) // i",
    ],
)
def test_a_check_of_fed_numbers_needs_no_wait(node, gpu, run_tfs):
    run_tfs(f"gpu_device_name(); m = const [[1.0, 2.0], [3.0, 4.0]]; i = placeholder i64[2]; y = {node}")
    assert len(crossings(gpu, run_tfs, "run y feed i=[1, 1]")[1]) == 1


def test_a_fed_array_that_changes_is_sent_again(gpu, run_tfs):
    run_tfs("i = placeholder i32[1]; picked = gather([5.0, 6.0], i); place = np.zeros([1], i32)")
    assert run_tfs("run picked feed i=place; place[0] = 1; run picked feed i=place") == "[5.]\n[6.]\n"


def test_a_loop_on_the_cpu_leaves_the_card_alone(gpu, run_tfs):
    run_tfs("gpu_device_name()")
    loop = 'with device("/cpu:0") { x = const [1.0, 2.0]; g = gradients(map_fn(square, x), x)[0] }; found = run g'
    assert crossings(gpu, run_tfs, loop) == ([], [])


def test_a_tensor_array_may_be_written_and_read_on_different_devices(gpu, run_tfs):
    run_tfs('with device("/gpu:1") { a = TensorArray(f32, 3, element_shape=[2]).write(0, [1.0, 2.0]) }')
    run_tfs('with device("/gpu:0") { a = a.write(1, [3.0, 4.0]) }; with device("/cpu:0") { b = a.stack() * 2 }')
    assert run_tfs("(run b).tolist()") == "[[2.0, 4.0], [6.0, 8.0], [0.0, 0.0]]\n"


def test_a_large_mask_with_no_seed_is_drawn_on_the_card(gpu, workspace, run_tfs):
    run_tfs("kept = dropout(ones([200, 100]), 0.75); a = run kept")
    assert crossings(gpu, run_tfs, "b = run kept") == ([], [(200, 100)])
    a, b = (workspace.names[name] > 0 for name in "ab")
    assert (a.mean(), (a & b).mean()) == pytest.approx((0.75, 0.75**2), abs=0.03)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_cards_numbers_are_even_and_below_one(dtype):
    numbers = _unit_floats(np, 2**64 - 5, 50_000, np.dtype(dtype))
    assert numbers.dtype == dtype
    assert 0 <= numbers.min() < numbers.max() < 1
    pairs = np.histogram2d(numbers[::2], numbers[1::2], 4, [[0, 1], [0, 1]])[0]
    np.testing.assert_allclose(pairs, 25_000 / 16, rtol=0.1)


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize("window", [(1, 1), (2, 3), (3, 2), (4, 6)])
def test_the_cards_own_convolution_and_pooling_agree_with_the_cpu(window, padding, gpu, workspace):
    on_cpu, (down, across) = new_workspace(), window
    for each in (on_cpu, workspace):
        each.execute(f"""x = const(np.round(2 * np.sin(np.arange(288))).reshape([2, 12, 6, 2]), f32)  # with ties
w = const(np.cos(np.arange({down * across} * 6)).reshape([{down}, {across}, 2, 3]), f32); k = [1, {down}, {across}, 1]
ys = [conv2d(x, w, [1, 1, 1, 1], "{padding}"), max_pool(x, k, k, "{padding}")]
found = run ys + [gradients(sin(y), x)[0] for y in ys] + gradients(sin(ys[0]), w)""")
    for want, got in zip(on_cpu.names["found"], workspace.names["found"], strict=True):
        np.testing.assert_allclose(got, want, atol=1e-4)


def test_a_nan_that_the_host_cannot_find_is_no_error(gpu, workspace, run_tfs, stderr):
    workspace.context.session.placer.default.is_finite = lambda value: False
    run_tfs(CLASSIFIER.replace("LABELS", "y") + "run train feed y=[0, 1]")
    assert stderr.getvalue() == ""


@pytest.mark.parametrize("model", [gpu_step.mlp, gpu_step.convnet])
def test_the_benchmarks_plain_steps_are_those_of_tfsh(model):
    shell, by_hand = gpu_step.prepare(model, np, "CPU:0", small=True)
    assert gpu_step.check(shell, by_hand)
    by_hand.weights[0] *= 1.01
    assert not gpu_step.check(shell, by_hand)
