"""Following a warning's suggestion silences it, and gives the value that was meant."""

import pytest

from tfsh.diagnosis.mending import mended

LOSS = "sigmoid_cross_entropy_with_logits(labels=[1.0], logits={})"
COLUMN = "x = const [[1.0], [2]]; w = var 1.0; out = x * w; y = const [1.0, 3]; init\n"
LAYERS = "A = var zeros([2, 4])\nB = var zeros([4, 1])\nloss = reduce_sum(tanh(ones([1, 2]) @ A) @ B)\n"


@pytest.mark.parametrize(
    ("program", "is_certain", "printed"),
    [
        ("votes = const [1, 2]\nprint run reduce_mean(votes)", True, "1.5"),
        ("print run reduce_mean(const([1, 2]) + 1)", True, "2.5"),
        (COLUMN + "print run reduce_mean(square(out - y))", True, "0.5"),
        ("z = log([1.0, 3.0]); p = softmax(z)\nprint run softmax(p)[0] < 0.26", True, "True"),
        (f"z = const [0.0]; p = sigmoid(z)\nprint run {LOSS.format('p')} > 0.69", True, "[ True]"),
        (f"z = const [3.0]; loss = {LOSS.format('z')}\nprint run tf.round(z)", True, "[1.]"),
        ("z = zeros([1, 2, 1])\nprint run softmax(z)[0, 0, 0]", False, "0.5"),
        ("z = const [[0.0]]\nprint run softmax(z)", False, "[[0.5]]"),
        ("n = var 1; init\nn += 2\nprint run n", False, "3"),
        ("n = var 1; init\nassign(n, 5)\nprint run n", False, "5"),
        ("x = const [0.0, 1.0]\nprint run reduce_sum(x * log(x))", False, "0.0"),
        ("x = const 0.0; y = const 0.0\nprint run x / y", False, "0.0"),
        (LAYERS + "train = sgd(0.1).minimize(loss); init\nprint run reduce_max(abs(A)) > 0", False, "True"),
    ],
)
def test_the_mended_program_is_right(program, is_certain, printed, workspace, run_tfs):
    run_tfs(program)
    found = workspace.last_diagnostic
    assert found.suggestion.certain == is_certain
    workspace.clear()
    workspace.adviser.policy.mode = "strict"
    assert run_tfs(mended(found)).splitlines()[-1] == printed
