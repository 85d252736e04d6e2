"""Updates to some rows of a variable, against the values of TensorFlow 1.13.1. Row 2 is listed twice."""

import numpy as np
import pytest

from tfsh.errors import InvalidArgumentError
from tfsh.graph.nodes import Variable
from tfsh.ops.core.building import build
from tfsh.ops.table import op_table

TABLE, ROWS, INDICES = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], [[0.5, -0.5], [0.25, 0.5], [1.0, 2.0]], [2, 0, 2]
RMS_INPUTS = [0.1, 0.9, 0.5, 0.01, ROWS, INDICES]


def updated(context, op_type, tables, inputs):
    update = build(op_table()[op_type], *[Variable(table) for table in tables], *inputs)
    context.initialize()
    return context.session.run(update)


@pytest.mark.parametrize(
    ("op_type", "tables", "inputs", "expected"),
    [
        ("ScatterAdd", [TABLE], [INDICES, ROWS], [[1.25, 2.5], [3.0, 4.0], [6.5, 7.5]]),
        ("ScatterSub", [TABLE], [INDICES, 1.5], [[-0.5, 0.5], [3.0, 4.0], [2.0, 3.0]]),
        ("SparseApplyMomentum", [TABLE] * 2, [0.1, ROWS, INDICES, 0.9], [[0.885, 1.77], [3.0, 4.0], [3.95, 4.869]]),
        (
            "SparseApplyAdagrad",
            [TABLE] * 2,
            [0.1, ROWS, INDICES],
            [[0.975746, 1.966667], [3.0, 4.0], [4.938178, 5.95753]],
        ),
        ("SparseApplyRMSProp", [TABLE] * 3, RMS_INPUTS, [[0.473882, 0.963089], [3.0, 4.0], [1.165884, 1.445235]]),
        (
            "SparseApplyCenteredRMSProp",
            [TABLE, [[0.0, 0.0]] * 3, TABLE, TABLE],
            RMS_INPUTS,
            [[0.473873, 0.963064], [3.0, 4.0], [1.165751, 1.445044]],
        ),
    ],
)
def test_only_the_listed_rows_change(graph, workspace, op_type, tables, inputs, expected):
    np.testing.assert_allclose(updated(workspace.context, op_type, tables, inputs), expected, atol=2e-6)


@pytest.mark.parametrize("index", [-1, 3])
def test_a_row_outside_the_table_is_an_error(graph, workspace, index):
    with pytest.raises(InvalidArgumentError, match=f"index {index} is out of range"):
        updated(workspace.context, "ScatterSub", [TABLE], [[index], ROWS[:1]])
