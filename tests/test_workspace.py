"""A failed statement is taken back, `undo` goes back further, and the history replays."""

import pytest

from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.errors import InternalError


def nodes(workspace):
    return [op.name for op in workspace.context.graph.operations]


def test_a_failed_statement_leaves_no_node(workspace, error_of, run_tfs):
    error_of("a = const 1\nif true { n = 5; a = a + 1; b = [a]; a + 0.5 }\nc = 1")
    assert nodes(workspace) == ["Const"]
    assert sorted(workspace.names) == ["a", "n"]
    assert run_tfs("(a + 1).name") == "add:0\n"


def test_inside_try_nodes_stay(workspace, run_tfs):
    run_tfs("try { const 1 + const 2.0 }")
    assert nodes(workspace) == ["Const", "Const_1"]


def test_ctrl_c_keeps_runs_and_host_values(workspace, run_tfs):
    def interrupt():
        raise KeyboardInterrupt

    workspace.names["interrupt"] = interrupt
    run_tfs("v = var 0; bump = assign_add(v, 1); init")
    before = nodes(workspace)
    with pytest.raises(KeyboardInterrupt):
        run_tfs("for i in range(9) { run do bump; t = const i; if i == 2 { interrupt() } }")
    assert nodes(workspace) == before
    assert run_tfs("i; run v") == "2\n3\n"


def test_undo(workspace, run_tfs, error_of):
    assert run_tfs("a = const 1; a = a * 2; run a; undo; run a") == "2\n1\n"
    run_tfs("reset; undo")
    assert nodes(workspace) == ["Const"]
    run_tfs("undo")
    assert (nodes(workspace), workspace.names) == ([], {})
    assert error_of("undo").name == "nothing-to-undo"


def test_history_replays_to_the_same_graph(workspace, run_tfs, error_of, tmp_path):
    run_tfs("a = const 1\nfor i in range(2) {\n  a = a + i\n}\nb = a * 2\nundo\nhistory")
    error_of("c = a * 3; a + 0.5")
    run_tfs('history "h.tfs"')
    assert "history" not in (tmp_path / "h.tfs").read_text()
    again = open_workspace(PlainOutput())
    again.execute('source "h.tfs"')
    assert nodes(again) == nodes(workspace)
    assert again.history == ['source "h.tfs"']
    again.execute("undo")
    assert (nodes(again), again.names) == ([], {})


def test_paths_start_from_the_file_that_holds_the_statement(run_tfs, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "a.tfs").write_text('def there() { return exists("a.tfs") }')
    assert run_tfs('source "lib/a.tfs"; there(); exists("a.tfs")') == "True\nFalse\n"


def test_a_sourced_file_stands_up_to_its_error(workspace, error_of, tmp_path):
    (tmp_path / "a.tfs").write_text("a = const 1\nconst 2 + 0.5")
    assert str(error_of('source "a.tfs"').span) == "a.tfs:2:1"
    assert (nodes(workspace), workspace.history) == (["Const"], ["a = const 1"])


def test_undo_inside_a_sourced_file(workspace, run_tfs, tmp_path):
    (tmp_path / "a.tfs").write_text("undo; c = 3")
    run_tfs('a = 1; b = 2; source "a.tfs"; undo')
    assert workspace.names == {"a": 1}


def test_a_file_that_sources_itself(error_of, tmp_path):
    (tmp_path / "a.tfs").write_text('source "a.tfs"')
    assert error_of('source "a.tfs"').name == "too-deep"


def test_lines_count_on_at_the_prompt(workspace, run_tfs, error_of):
    run_tfs("a = 1\nb = 2")
    assert str(error_of("c = d").span) == "<input>:3:5"
    assert workspace.last_diagnostic.name == "unknown-name"


def test_a_fault_in_tfsh_says_so(workspace, stderr, monkeypatch):
    monkeypatch.setattr(workspace.context, "initialize", lambda: [][0])
    with pytest.raises(InternalError) as caught:
        workspace.execute("try { init }")
    workspace.report(caught.value)
    assert "Traceback" not in stderr.getvalue()
    workspace.debug = True
    workspace.report(caught.value)
    assert "Traceback" in stderr.getvalue()
