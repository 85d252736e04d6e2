"""The array ops that only imported graphs hold. The expected shapes and values are TensorFlow 1.13.1's."""

import pytest

from tfsh.ops.core.building import build_op
from tfsh.ops.table import op_table

CASES = [
    ("ConcatOffset", (1, [[2, 3], [2, 5], [2, 1]]), {}, "[2] [2] [2]", [[0, 0], [0, 3], [0, 8]]),
    ("Concat", (1, [[[1], [2]], [[3], [4]]]), {}, "[2, 2]", [[[1, 3], [2, 4]]]),
    ("InvertPermutation", ([2, 0, 1],), {}, "[3]", [[1, 2, 0]]),
    ("ListDiff", ([1, 2, 3, 2], [3, 1]), {}, "[?] [?]", [[2, 2], [1, 3]]),
    ("ShapeN", ([[1, 2], [[3], [4]]],), {}, "[1] [2]", [[2], [2, 1]]),
    ("DynamicStitch", ([[0, 2], 1, [2]], [[1, 2], 3, [4]]), {}, "[3]", [[1, 3, 4]]),
    ("ParallelDynamicStitch", ([[1], [0]], [[[1, 2]], [[3, 4]]]), {}, "[2, 2]", [[[3, 4], [1, 2]]]),
    ("DynamicPartition", ([[1, 2], [3, 4]], [[1, 0], [1, 1]]), {"num_partitions": 2}, "[?] [?]", [[2], [1, 3, 4]]),
    ("DynamicPartition", ([1, 2], 1), {"num_partitions": 2}, "[?, 2] [?, 2]", [[], [[1, 2]]]),
    ("BroadcastTo", ([[1], [2]], [2, 2]), {}, "[2, 2]", [[[1, 1], [2, 2]]]),
    ("ScatterNd", ([[1], [1]], [[1, 2], [3, 4]], [2, 2]), {}, "[2, 2]", [[[0, 0], [4, 6]]]),
    ("Gather", ([5, 6], [1, 1]), {}, "[2]", [[6, 6]]),
    ("InTopK", ([[0.1, 0.7, 0.2]], [2]), {"k": 2}, "[1]", [[True]]),
    ("OnesLike", ([[2, 3]],), {}, "[1, 2]", [[[1, 1]]]),
]


@pytest.mark.parametrize(("op_type", "inputs", "attrs", "shapes", "values"), CASES, ids=[case[0] for case in CASES])
def test_shapes_and_values(workspace, graph, op_type, inputs, attrs, shapes, values):
    context = workspace.context
    outputs = list(build_op(op_table()[op_type], inputs, None, attrs).outputs)
    assert " ".join(tensor.shape.text for tensor in outputs) == shapes
    assert [value.tolist() for value in context.session.run(outputs)] == values
