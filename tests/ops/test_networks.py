"""Windows over large and changing batches, the ops of imported networks, and the advice that errors give."""

import numpy as np
import pytest

from tfsh.ops.arrays import sets
from tfsh.ops.core.building import build
from tfsh.ops.nn import convolution, dilation, pooling

NETWORK = """
x = placeholder f32[?, ?, ?, 2]
w = const np.random.randn(3, 2, 2, 3) f32
h = max_pool(conv2d(x, w, [1, 1, 2, 1], "SAME"), [1, 3, 2, 1], [1, 2, 1, 1], "SAME")
y = avg_pool(h, [1, 2, 2, 1], [1, 1, 1, 1], "SAME")
fetches = [y] + gradients(square(y), [x, w])
"""


def test_results_do_not_depend_on_how_a_batch_is_cut_or_on_earlier_sizes(workspace, run_tfs, monkeypatch):
    run_tfs("np.random.seed(1)" + NETWORK + "images = np.random.randn(5, 6, 7, 2); whole = run fetches feed x=images")
    for module in (convolution, pooling):
        monkeypatch.setattr(module, "_ELEMENTS_AT_ONCE", 600)
    run_tfs("other = run fetches feed x=images[:, :4, :3]; cut = run fetches feed x=images")
    assert workspace.names["other"][0].shape == (5, 2, 2, 3)
    for whole, cut in zip(workspace.names["whole"], workspace.names["cut"], strict=True):
        np.testing.assert_allclose(cut, whole, rtol=1e-4, atol=1e-4)


def test_space_to_batch_deals_pixels_out_and_batch_to_space_brings_them_back(graph, workspace):
    image = np.arange(1, 7).reshape(1, 2, 3, 1)
    dealt = build(dilation.SPACE_TO_BATCH, image, [2, 2], [[0, 0], [1, 0]])
    back = build(dilation.BATCH_TO_SPACE, dealt, [2, 2], [[0, 0], [1, 0]])
    small, whole = workspace.context.session.run([dealt, back])
    assert small.squeeze().tolist() == [[0, 2], [1, 3], [0, 5], [4, 6]]
    assert whole.tolist() == image.tolist()


def test_a_set_difference_lists_places_values_and_a_shape(graph, workspace):
    found = build(sets.DENSE_SET_OPERATION, [[2, 1], [4, 3]], [[2], [5]], set_operation="a-b")
    results = [each.tolist() for each in workspace.context.session.run(found)]
    assert results == [[[0, 0], [1, 0], [1, 1]], [1, 3, 4], [2, 2]]


def test_the_gradient_of_an_adjoint_inverse_is_that_of_a_transposed_one(run_tfs):
    """TensorFlow 1.13.1 ignores `adjoint` in this gradient, so here tfsh follows the mathematics."""
    run_tfs("m = const [[4.0, 1.0], [2.0, 3.0]]; weights = const [[1.0, 2.0], [5.0, -1.0]]")
    run_tfs("a, b = run [gradients(weights * y, m) for y in [matrix_inverse(m, true), transpose(matrix_inverse(m))]]")
    assert run_tfs("np.allclose(a, b)") == "True\n"


@pytest.mark.parametrize(
    ("call", "name", "advice"),
    [
        ("x @ zeros([3, 8])", "matmul-sizes", "the shape [5, 8]"),
        ("x @ x2", "matmul-sizes", "x @ transpose(x2)"),
        ("x @ y", "wrong-rank", "y[:, none]"),
        ("layers.conv2d(x, 2, 3)", "wrong-rank", "reshape(x, [-1, 28, 28, 1])"),
        ('conv2d(zeros([1, 4, 4, 3]), zeros([2, 2, 2, 8]), [1, 1, 1, 1], "SAME")', "shape-mismatch", "[2, 2, 3, 8]"),
        ('conv2d(zeros([1, 4, 4, 1]), zeros([2, 2, 1, 8]), [2, 2], "SAME")', "bad-window", "[1, 2, 2, 1]"),
        ("sparse_softmax_cross_entropy_with_logits(labels=x, logits=x)", "label-shape", "argmax(x, -1)"),
        ("losses.softmax_cross_entropy(y, x)", "label-shape", "one_hot(y, 5)"),
        ("losses.mean_squared_error(y, x[:, :1])", "label-shape", "y[:, none]"),
        ("softmax_cross_entropy_with_logits(x, x)", "bad-argument", "labels=y, logits=scores"),
        ("layers.dense(x, 3, relu(x))", "bad-argument", "activation=relu"),
        ("run matrix_inverse(ones([2, 2]))", "singular-matrix", "eye(n)"),
    ],
)
def test_an_error_gives_the_fix(run_tfs, error_of, call, name, advice):
    run_tfs("x = placeholder f32[?, 5]; x2 = placeholder f32[2, 5]; y = placeholder f32[?]")
    error = error_of(call)
    assert error.name == name
    assert advice in error.help


@pytest.mark.parametrize("classes", [1, 10, 32, 33])
@pytest.mark.parametrize("rows", [0, 1, 7])
def test_sparse_cross_entropy_is_right_for_few_classes_and_for_many(rows, classes, workspace, run_tfs, error_of):
    scores = workspace.names["scores"] = np.random.RandomState(0).normal(0, 30, (classes, rows)).T
    labels = workspace.names["labels"] = np.arange(rows) % classes
    run_tfs("x = placeholder f64[?, ?]; y = placeholder i32[?]; before = scores * 1")
    run_tfs("loss = sparse_softmax_cross_entropy_with_logits(labels=y, logits=x); slope = gradients(loss, x)[0]")
    run_tfs("found = run loss, slope feed x=scores, y=labels")
    logs = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    np.testing.assert_allclose(workspace.names["found"][0], -logs[np.arange(rows), labels], atol=1e-12)
    np.testing.assert_allclose(workspace.names["found"][1], np.exp(logs) - np.eye(classes)[labels], atol=1e-12)
    np.testing.assert_array_equal(scores, workspace.names["before"])
    for bad in (-1, classes) if rows else ():
        assert f"no class {bad}:" in error_of(f"run loss feed x=scores, y=labels * 0 + {bad}").message


def test_one_row_of_labels_serves_every_row_of_logits(run_tfs):
    run_tfs("y = const [[1.0, 0]]; loss = softmax_cross_entropy_with_logits_v2(y, [[0.0, 0], [0.0, 0]])")
    assert run_tfs("run tf.round(gradients(loss, y)[0] / log(2.0))") == "[[2. 2.]]\n"
