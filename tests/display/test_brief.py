"""What views call a node."""

import numpy as np
import pytest

from tfsh.display.brief import brief_value, shell_name


def test_a_name_that_has_moved_on_is_marked_old(workspace, run_tfs):
    def shown():
        return [shell_name(op) for op in workspace.context.graph.operations]

    run_tfs("x = const 1.0; first = x; x = -x")
    assert shown() == ["old x", "x"]
    run_tfs("x = first")
    assert shown() == ["x", "old x"]
    run_tfs("undo")
    assert shown() == ["old x", "x"]


@pytest.mark.parametrize("shape", [(9,), (3, 3), (2, 2, 3), (9, 1)])
def test_a_value_that_is_cut_short_closes_its_brackets(shape):
    for width in range(12, 40):
        text = brief_value(np.full(shape, 0.25), width)
        assert len(text) <= width
        assert text.count("[") == text.count("]")
