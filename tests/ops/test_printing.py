"""What Print writes, which is what TensorFlow 1.13.1 wrote, and what Assert reports."""

import pytest

from tfsh.errors import InvalidArgumentError
from tfsh.ops.core.building import build
from tfsh.ops.reporting.printing import ASSERT


@pytest.mark.parametrize(
    ("data", "summarize", "line"),
    [
        ("np.arange(12).reshape(2, 2, 3)", 4, "[[[0 1 2][3...]]...]"),
        ("np.arange(6).reshape(3, 2), np.float16(0.1)", 2, "[[0 1]...][0.0999755859]"),
        ("np.arange(4).reshape(2, 2)", -1, "[[0 1][2 3]]"),
        ('0.1, 1 / 3, 1e10, [true, false], "a\\nb", zeros([0, 2])', 3, "[0.1][0.333333343][1e+10][1 0][a\\nb][]"),
        ("1", 0, "[...]"),
    ],
)
def test_print_writes_the_leading_elements(run_tfs, stderr, data, summarize, line):
    assert run_tfs(f'run Print(7, [{data}], "seen ", summarize={summarize})') == "7\n"
    assert stderr.getvalue() == f"seen {line}\n"


def test_print_stops_after_first_n_turns(run_tfs, stderr):
    run_tfs("run while_loop(lambda i: i < 5, lambda i: Print(i + 1, [i], first_n=2), [0])")
    assert stderr.getvalue() == "[0]\n[1]\n"


def test_a_false_assert_shows_its_data(workspace, graph):
    context = workspace.context
    with pytest.raises(InvalidArgumentError, match=r"\[too big\] \[1 2 3\.\.\.\]"):
        context.session.run(build(ASSERT, False, ["too big", [1, 2, 3, 4]]))
