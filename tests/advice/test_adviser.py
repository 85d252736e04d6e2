"""How warnings are silenced or made errors, and that giving one changes nothing else."""

from pathlib import Path

import pytest

from tfsh.cli import main

MEAN = "reduce_mean([1, 2])"
NAN = "x = placeholder f32[?]\nlogs = log(x)\ntotal = reduce_sum(logs * x)\n"


@pytest.mark.parametrize(
    "program",
    [
        f"m = {MEAN}  # allow: integer-mean",
        f"# allow: plus-equals, integer-mean\nm = {MEAN}",
        f"if true {{\n  # allow: integer-mean\n  m = [\n    1,\n    {MEAN}]\n}}",
        f"m = [{MEAN},\n  2]  # allow: integer-mean",
        f"# allow: integer-mean\nfor i in range(2) {{\n  a = 1\n  m = {MEAN}\n}}",
        NAN + "run total feed x=[0]  # allow: first-nan",
        'X = load("gaps.csv")  # allow: empty-cell',
    ],
)
def test_a_comment_allows_a_warning(program, workspace, stderr):
    Path("gaps.csv").write_text("a,b\n1,2\n3,\n")
    workspace.execute(program.replace("allow:", "about:"))
    assert stderr.getvalue().startswith("warning[")
    workspace.adviser.policy.mode = "strict"
    workspace.execute(program)


@pytest.mark.parametrize(
    "program",
    [
        f"m = {MEAN}  # allow: integer",
        f"a = 1  # allow: integer-mean\nm = {MEAN}",
        f"# allow: integer-mean\na = 1\nm = {MEAN}",
    ],
)
def test_a_comment_covers_only_its_own_name_and_statement(program, run_tfs, stderr):
    run_tfs(program)
    assert "warning[integer-mean]" in stderr.getvalue()


def test_each_place_is_warned_of_once(run_tfs, stderr):
    run_tfs(f"for i in range(5) {{ a = {MEAN} }}\nb = {MEAN}")
    assert stderr.getvalue().count("warning[") == 2


@pytest.mark.parametrize(
    ("flags", "status", "out", "err"),
    [
        ([], 0, "1\n", "warning[integer-mean]: "),
        (["--no-warnings"], 0, "1\n", ""),
        (["--strict"], 1, "", "error[integer-mean]: "),
    ],
)
def test_the_flags(flags, status, out, err, capsys):
    assert main([*flags, "-c", f"try {{ run {MEAN} }}"]) == status
    printed = capsys.readouterr()
    assert printed.out == out
    assert printed.err.partition("`")[0] == err


def test_a_named_update_is_judged_when_its_file_ends(workspace, stderr):
    program = "n = var 0\ninit\nbump = assign_add(n, 1)\nrun n\n"
    Path("later.tfs").write_text(program + "run bump")
    Path("never.tfs").write_text(program)
    workspace.execute_file(Path("later.tfs"), "later.tfs")
    assert stderr.getvalue() == ""
    workspace.execute_file(Path("never.tfs"), "never.tfs")
    assert "`bump` was built and never run" in stderr.getvalue()


def test_tracing_a_nan_runs_no_stateful_node_again(run_tfs, workspace, stderr):
    program = """
    reset; set_random_seed(1)
    n = var 0.0; x = placeholder f32[?]; draw = random_uniform([])
    total = reduce_sum(x) + assign_add(n, 1) + draw
    init
    run total feed x=[1, np.nan]
    run n, draw
    """
    watched = run_tfs(program)
    assert "the feed for `x` holds a nan" in stderr.getvalue()
    workspace.adviser.policy.mode = "off"
    assert run_tfs(program) == watched


def test_a_guarded_fault_is_not_blamed_for_another(run_tfs, stderr):
    run_tfs("x = const [0.0, 1.0]\nsafe = where(x > 0, log(x), x)\nbad = x / x\nrun reduce_sum(safe + bad)")
    assert "on line 3, where 0 / 0 gave nan" in stderr.getvalue()


@pytest.mark.parametrize("word", ["run", "trace", "step", "profile"])
@pytest.mark.parametrize("device", ["CPU:0", "XLA_CPU:0"])
def test_a_nan_is_traced_once_however_it_is_run(word, device, workspace, stderr):
    if device != "CPU:0":
        pytest.importorskip("jax")
    workspace.context.hardware.prefer(device)
    workspace.execute(NAN + f"{word} total feed x=[0, 1]")
    assert stderr.getvalue().count("warning[") == 1
    assert "on line 2, where log(0) gave -inf" in stderr.getvalue()
