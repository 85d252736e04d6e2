"""Gradients through broadcasting: short where static shapes allow, and right whatever a `?` turns out to be."""

import itertools

import numpy as np
import pytest

LINE_FIT = """
x = placeholder f32[?]; y = placeholder f32[?]; w = var 2.0; b = var 1.0
loss = reduce_mean(square(w * x + b - y))
slopes = gradients(loss, [w, b])
init
"""


def gradient_types(workspace):
    return [op.type for op in workspace.context.graph.operations if op.name.startswith("gradients/")]


def test_the_gradient_of_a_line_fit_is_short(run_tfs, workspace):
    run_tfs(LINE_FIT)
    assert 0 < len(gradient_types(workspace)) <= 22


@pytest.mark.parametrize(("xs", "ys"), [([1, 2, 3], [0, 1, 5]), ([3], [0, 1, 5]), ([1, 2, 3], [4]), ([3], [4])])
def test_a_size_that_turns_out_to_be_one_is_broadcast(run_tfs, workspace, xs, ys):
    run_tfs(f"{LINE_FIT}\nfound = run slopes feed x={xs}, y={ys}")
    miss = 2 * np.array(xs) + 1 - np.array(ys)
    assert workspace.names["found"] == pytest.approx([np.mean(2 * miss * xs), np.mean(2 * miss)])


@pytest.mark.parametrize(
    ("left", "right", "extra"),
    [
        ("[2, 3]", "[2, 3]", []),
        ("[?, 3]", "[3]", ["Sum"]),
        ("[?, 1]", "[3]", ["Sum", "Sum"]),
        ("[?, ?]", "[]", ["Sum"]),
        ("[?]", "[?]", ["Shape", "Shape", "BroadcastGradientArgs", "Sum", "Reshape", "Sum", "Reshape"]),
    ],
)
def test_static_shapes_leave_nodes_out(run_tfs, workspace, left, right, extra):
    run_tfs(f"a = placeholder f32{left}; b = placeholder f32{right}; c = a + b; d = gradients(c, [a, b], c)")
    assert [kind for kind in gradient_types(workspace) if kind not in ("Const", "Identity")] == extra


def test_every_pair_of_small_shapes(run_tfs, workspace):
    axes = [("1", 1), ("2", 2), ("?", 1), ("?", 2)]
    shapes = [shape for rank in range(3) for shape in itertools.product(axes, repeat=rank)]
    for left, right in itertools.product(shapes, repeat=2):
        stated = [", ".join(text for text, _ in shape) for shape in (left, right)]
        real = [[size for _, size in shape] for shape in (left, right)]
        run_tfs(
            f"a = placeholder f32[{stated[0]}]; b = placeholder f32[{stated[1]}]\n"
            f"found = run gradients(a + b, [a, b]) feed a=np.ones({real[0]}), b=np.ones({real[1]})"
        )
        total = np.prod(np.broadcast_shapes(*real))
        for found, sizes in zip(workspace.names["found"], real, strict=True):
            assert np.array_equal(found, np.full(sizes, total / np.prod(sizes))), (left, right)
