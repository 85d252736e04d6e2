"""Layers and losses as a student meets them. tests/conformance/python compares their nodes and values."""

import pytest

from tfsh.errors import TfshError

IMAGES = "images = ones([1, 4, 4, 2])\n"


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("layers.dense(ones([1, 2]))", "missing-argument"),
        ("layers.conv2d(images, 2, 3, stride=2)", "unknown-argument"),
        ("layers.conv1d(images, 2, 3)", "wrong-rank"),
        ("layers.batch_normalization(images, momentum=99)", "bad-argument"),
        ("layers.batch_normalization(images, renorm=true)", "not-supported"),
        ("conv2d_transpose(images, ones([2, 2, 2, 5]), [1, 8, 8, 5], [1, 2, 2, 1])", "shape-mismatch"),
        ("fused_batch_norm(images, ones([3]), ones([3]))", "shape-mismatch"),
        ("fused_batch_norm(images, ones([2]), ones([2]), is_training=false)", "bad-argument"),
        ("contrib.framework.arg_scope([layers.dense], units=3)", "bad-argument"),
        ("contrib.layers.l2_regularizer(1)", "bad-argument"),
        ("losses.huber_loss(ones([3]), ones([3, 1]))", "label-shape"),
        ("losses.hinge_loss(ones([3, 2]), ones([3, 2]), ones([2]))", "broadcast-mismatch"),
        ("losses.get_total_loss()", "bad-argument"),
        ("softmax_cross_entropy_with_logits_v2(ones([3, 2]), ones([1, 2]))", "label-shape"),
        ("w = placeholder f32\nrun losses.log_loss(ones([2, 2]), ones([2, 2]), w) feed w=[1, 2]", "assert-failed"),
    ],
)
def test_a_wrong_call_is_named(workspace, program, name):
    with pytest.raises(TfshError) as caught:
        workspace.execute(IMAGES + program)
    assert caught.value.name == name


def test_class_numbers_in_place_of_rows_are_shown_as_given(workspace):
    with pytest.raises(TfshError, match=r"labels of shape \[2\] do not fit") as caught:
        workspace.execute("softmax_cross_entropy_with_logits(labels=[0.0, 1.0], logits=ones([2, 3]))")
    assert "one_hot" in caught.value.help


def test_a_layer_whose_first_call_is_undone_builds_afresh(run_tfs):
    run_tfs("layer = layers.Dense(2)")
    run_tfs("a = layer(ones([1, 3]))")
    run_tfs("undo")
    assert run_tfs("b = layer(ones([1, 5])); print b.name, layer.kernel.shape") == "dense/BiasAdd:0 (5, 2)\n"


def test_a_node_knows_the_outermost_call_and_a_callback_starts_its_own(workspace):
    workspace.execute("y = cond(placeholder(bool), lambda: dropout(ones([2]), 0.5), lambda: ones([2]))")
    nodes = workspace.context.graph.by_name
    assert nodes["cond/dropout/Floor"].call is nodes["cond/dropout/random_uniform/RandomUniform"].call
    assert nodes["cond/dropout/Floor"].call.function == "nn.dropout"


def test_a_composite_is_one_box_until_it_is_opened(run_tfs):
    run_tfs("x = placeholder f32[?, 3]; y = dropout(x, placeholder(f32))")
    assert run_tfs("draw y").count("╔═") == 2  # the box, and the line that explains it
    assert "Floor" not in run_tfs("draw y")
    assert "Floor" in run_tfs('draw y open="dropout"')
