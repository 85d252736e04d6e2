"""Mistakes that learners have made. Each report points at a line marked `# error` or `# warning`, and is short."""

import re
from pathlib import Path

import pytest

from tfsh.errors import TfshError

CASES = sorted((Path(__file__).parent / "mistakes").glob("*.tfs"))
RIGHT = Path(__file__).parent / "right"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_report_points_at_a_marked_line(case, workspace, stderr):
    lines = case.read_text(encoding="utf-8").splitlines()
    marks = {number: m[1] for number, line in enumerate(lines, 1) if (m := re.search(r"# (error|warning)$", line))}
    try:
        workspace.execute_file(case, "case.tfs")
    except TfshError as error:
        workspace.report(error)
    report = stderr.getvalue()
    assert re.findall(r"(?m)^(error|warning)\[", report) == [next(iter(marks.values()))]
    assert marks.keys() & {int(number) for number in re.findall(r"case\.tfs:(\d+)", report)}
    assert "\nhelp: " in report
    assert len(report.splitlines()) <= 20


@pytest.mark.parametrize("case", sorted(RIGHT.glob("*.tfs")), ids=lambda case: case.stem)
def test_a_right_program_that_looks_wrong_gets_no_report(case, workspace, stderr):
    workspace.execute_file(case, "case.tfs")
    assert stderr.getvalue() == ""


@pytest.mark.parametrize("case", sorted(RIGHT.glob("*.py")), ids=lambda case: case.stem)
def test_a_right_python_program_that_looks_wrong_gets_no_report(case, python):
    done = python(case.read_text(encoding="utf-8"))
    assert (done.status, done.err) == (0, "")
