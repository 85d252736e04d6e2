"""Finding devices, placing nodes on them, and what crosses between them."""

import subprocess
import sys

import numpy as np
import pytest

from tests.runtime import stand_in_gpu
from tfsh.cli import main
from tfsh.runtime.observer import Observer
from tfsh.runtime.session import RunRequest

MODEL = """
x = placeholder f32[?, 3]; W = var ones([3, 7]); b = var zeros([7])
loss = reduce_mean(square(x @ W + b))
train = adam(0.1).minimize(loss)
init
"""


@pytest.fixture
def gpu():
    with stand_in_gpu.installed() as cupy:
        yield cupy


def placed(workspace, name):
    return workspace.context.session.device_of(workspace.names[name].op).short_name


def test_a_gpu_is_reported_and_takes_the_nodes_that_it_can(gpu, workspace, run_tfs):
    assert run_tfs("gpu_device_name(); is_gpu_available(); is_built_with_cuda()") == "/device:GPU:0\nTrue\nTrue\n"
    run_tfs("x = placeholder f32[?]; y = x * 2; n = shape(y)[0] * 2; text = as_string(y); run text, n feed x=[1]")
    assert [placed(workspace, name) for name in ("y", "n", "text")] == ["GPU:0", "CPU:0", "CPU:0"]


def test_a_session_can_do_without_the_gpu(gpu, run_tfs):
    run_tfs('s = Session(config=ConfigProto(device_count={"GPU": 0})); gpu_device_name()')
    gpu.sent.clear()
    assert run_tfs('s.run(const 2.0 * 3); "GPU" in [d.device_type for d in s.list_devices()]') == "6.0\nFalse\n"
    assert gpu.sent == []


def test_an_explicit_placement_is_strict(gpu, run_tfs, error_of):
    assert error_of('with device("/gpu:0") { s = const "a" }; run s').name == "no-such-device"
    assert run_tfs("Session(config=ConfigProto(allow_soft_placement=true)).run(s)") == "b'a'\n"


def test_a_kernel_that_needs_numpy_still_runs_where_it_is_pinned(gpu, run_tfs):
    assert run_tfs('with device("/gpu:0") { m = matrix_inverse([[2.0]]) * 3 }; run m') == "[[1.5]]\n"


def test_a_variable_on_the_cpu_trains_with_work_on_the_gpu(gpu, run_tfs):
    program = (
        'with device("/cpu:0") { w = var [3.0] }; train = sgd(0.25).minimize(w * w); init; run train; run train, w'
    )
    assert run_tfs(program) == "[0.75]\n"


def test_the_shell_survives_a_full_gpu(gpu, run_tfs, error_of):
    def full(*inputs):
        raise MemoryError

    gpu.exp = full
    assert error_of("x = const [1.0]; run exp(x)").kind == "ResourceExhaustedError"
    assert run_tfs("run x + 1") == "[2.]\n"


def test_a_missing_driver_leaves_the_cpu_and_one_note(gpu, run_tfs, stderr):
    def no_driver():
        raise RuntimeError("CUDA driver version is insufficient")

    gpu.cuda.runtime.getDeviceCount = no_driver
    assert run_tfs("run const 1; reset; run const 2; is_gpu_available()") == "1\n2\nFalse\n"
    assert stderr.getvalue().count("\n") == 1
    assert "driver version" in stderr.getvalue()


def test_a_gpu_with_no_cublas_is_not_offered(gpu, run_tfs, stderr):
    gpu.has_cublas = False
    assert run_tfs("run [[2.0]] @ const [[3.0]]; is_gpu_available()") == "[[6.]]\nFalse\n"
    assert "a CUDA library is missing" in stderr.getvalue()


def test_the_second_card_is_looked_at_on_that_card(gpu, workspace, run_tfs, stderr):
    workspace.context.hardware.prefer("GPU:1")
    run_tfs("v = var [1.0]; init; run do assign(v, log(v - 2))")
    assert "nan" in stderr.getvalue()
    device = workspace.context.hardware.preferred
    assert device.fetch_first(device.put(np.eye(3)), 2).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("dtype", "expected"),  # from TensorFlow 1.13.1
    [
        ("u8", [0, 0, 0, 255, 44]),
        ("i16", [0, 0, 0, -1, 300]),
        ("i32", [-(2**31)] * 3 + [-1, 300]),
        ("i64", [-(2**63)] * 2 + [3_000_000_000, -1, 300]),
    ],
)
def test_a_cast_out_of_range_on_xla_is_tensorflows(dtype, expected, xla, workspace, run_tfs):
    run_tfs(f"x = placeholder f32[5]; found = run cast(x, {dtype}) feed x=[np.nan, np.inf, 3e9, -1.7, 300.5]")
    assert workspace.names["found"].tolist() == expected


@pytest.mark.parametrize(
    "overflow",
    [
        "log(exp(x))",
        "sqrt(square(x * 1e30))",
        "log(x ** x)",
        "x * 1e30 * 1e30 * 1e-30",
        "x + 3e38 + 3e38 - 3e38",
        "sqrt((x * 1e30) * (x * 1e30))",
    ],
)
def test_a_cluster_does_not_cancel_an_overflow(overflow, xla, run_tfs):
    assert run_tfs(f"x = placeholder f32[1]; run {overflow} feed x=[100]") == "[inf]\n"


def test_a_cluster_sums_a_long_product_to_its_last_column(xla, workspace, run_tfs):
    run_tfs("""
        x = placeholder f32[?, 3]; m = placeholder f32[3, 3]; data = np.zeros([32769, 3]); data[:, 0] = np.arange(32769)
        found = run reduce_sum(square(matmul(m, x, transpose_b=true)), 0) feed x=data, m=np.eye(3)
    """)
    np.testing.assert_allclose(workspace.names["found"], np.arange(32769.0) ** 2, rtol=1e-6)


# A process of its own, which a fault of XLA's would end.
DANGERS = """
import signal, tfsh
shell = tfsh.Workspace()
shell.execute('''with device("/device:XLA_CPU:0") {
  x = placeholder f32; deep = reduce_sum(x * (x + 1), 3); product = matmul(x, x, transpose_a=true)
}
(run deep feed x=np.ones([3, 1, 2, 2, 8, 8, 8])).max()
data = np.ones([400, 400], f32); found = run product feed x=data''')
signal.signal(signal.SIGPROF, lambda number, frame: None)
signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
shell.execute("for _ in range(200) { found = run product feed x=data }; found.max()")
shell.execute("data = np.ones([2000, 24], f32); for _ in range(4000) { found = run product feed x=data }")  # one thread
signal.setitimer(signal.ITIMER_PROF, 0)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such timer")
def test_a_cluster_survives_seven_axes_and_signals(xla, monkeypatch):
    monkeypatch.delenv("TENSORFLOW_USE_CUSTOM_CONTRACTION_KERNEL", raising=False)
    done = subprocess.run([sys.executable, "-c", DANGERS], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.split()) == (0, ["4.0", "400.0"]), done.stderr


@pytest.mark.parametrize("name", ["TPU:0", "GPU:99", "CPU:1", "CPU:x", ""])
def test_asking_for_an_absent_device_is_an_error(name, capsys):
    assert main(["--device", name, "-c", "1"]) == 2
    assert capsys.readouterr().err.startswith("error[no-such-device]")


def test_a_tpu_is_absent(error_of):
    assert error_of('with device("/device:TPU:0") { a = const 1 }; run a').name == "no-such-device"


class Kinds(Observer):
    wants_clusters = True

    def __init__(self):
        self.busy = []

    def before(self, step, inputs):
        if step.action:
            self.busy.append(step.kind)


def test_a_whole_training_step_is_one_cluster(xla, workspace, run_tfs):
    run_tfs(MODEL + "data = np.ones([5, 3])")
    names, kinds = workspace.names, Kinds()
    workspace.context.session.execute(RunRequest(names["train"], {names["x"]: names["data"]}), kinds)
    assert kinds.busy == ["cluster"]
    assert run_tfs("print np.round((run b[0]), 3)") == "-0.1\n"


def test_a_cluster_is_compiled_once_and_then_calls_no_kernel(xla, workspace, run_tfs):
    xp, calls = workspace.context.hardware.preferred.xp, []
    floor = xp.floor
    xp.floor = lambda x: calls.append(x) or floor(x)
    assert (
        run_tfs("x = placeholder f32[]; y = floor(x); for v in [1.5, 2.5, 3.5] { run y feed x=v }") == "1.0\n2.0\n3.0\n"
    )
    assert len(calls) == 1


def test_a_cluster_refuses_bad_values_and_changes_nothing_after_them(xla, run_tfs, error_of):
    run_tfs("v = var 0.0; i = placeholder i32[]; bump = assign_add(v, gather([1.0, 2.0], i)); init")
    assert error_of("run bump feed i=2").name == "index-out-of-range"
    assert run_tfs("run bump feed i=1") == "2.0\n"


def test_a_cluster_follows_changing_sizes_and_indices(xla, run_tfs):
    run_tfs("x = placeholder f32[?]; i = placeholder i32[]; y = x[i] + reduce_sum(ones(shape(x)))")
    assert run_tfs("[int(run y feed x=np.arange(n + 1), i=n) for n in range(20)]") == f"{list(range(1, 40, 2))}\n"


def test_a_variable_on_xla_does_not_keep_the_fed_array(xla, run_tfs):
    program = "x = placeholder f32[64]; v = var zeros([64]); data = np.ones([64], f32)\n"
    assert run_tfs(program + "run feed x=data do assign(v, x); data[0] = 5; run v[0]") == "1.0\n"


def test_a_tie_in_max_pooling_goes_to_the_first_on_xla(xla, run_tfs):
    program = 'x = ones([1, 2, 2, 1]); y = max_pool(x, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")\n'
    assert run_tfs(program + "run reshape(gradients(y, x)[0], [4])") == "[1. 0. 0. 0.]\n"


@pytest.mark.parametrize(("down", "across"), [(2, 2), (1, 3), (3, 2), (6, 6), (4, 2)])
def test_max_pooling_on_xla_takes_the_largest_of_each_window(down, across, xla, workspace, run_tfs):
    images = workspace.names["images"] = np.random.default_rng(0).normal(size=(2, 6, 6, 3)).astype("f4")
    run_tfs(f'k = [1, {down}, {across}, 1]; found = run max_pool(const images, k, k, "VALID")')
    windows = np.lib.stride_tricks.sliding_window_view(images, (down, across), (1, 2))[:, ::down, ::across]
    np.testing.assert_array_equal(workspace.names["found"], windows.max((4, 5)), strict=True)


def test_a_narrow_product_of_columns_is_right_on_xla(xla, run_tfs, error_of):
    run_tfs("a = placeholder f32; b = placeholder f32; p = matmul(a, b, transpose_a=true)")
    run_tfs("A = np.arange(60).reshape([3, 20]); B = np.arange(6).reshape([3, 2])")
    assert run_tfs("np.array_equal((run p feed a=A, b=B), A.T @ B)") == "True\n"
    assert error_of("run p feed a=A, b=B[:2]").name == "matmul-sizes"
