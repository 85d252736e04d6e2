"""What views call a node."""

from tfsh.display.brief import shell_name


def test_a_name_that_has_moved_on_is_marked_old(workspace, run_tfs):
    def shown():
        return [shell_name(op) for op in workspace.context.graph.operations]

    run_tfs("x = const 1.0; first = x; x = -x")
    assert shown() == ["old x", "x"]
    run_tfs("x = first")
    assert shown() == ["x", "old x"]
    run_tfs("undo")
    assert shown() == ["old x", "x"]
