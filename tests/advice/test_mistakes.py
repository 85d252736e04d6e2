"""Mistakes that learners have made. Each report points at a line marked `# error` or `# warning`, and is short."""

import re
from pathlib import Path

import pytest

from tfsh.diagnosis.mending import mended

HERE = Path(__file__).parent
# The value that each certain suggestion must lead to: the last line that the mended program prints.
MEANT = {
    "accidental-broadcast": "5.1666665",
    "eval-other-session": "2.9999573",
    "init-after-restore": "2.9999573",
    "integer-mean": "0.75",
    "map-result-dropped": "[0.  1.  0.2]",
    "metric-not-initialized": "0.6666667",
    "round-logits": "1.0",
    "uninitialized": "6.0",
}


def cases(folder):
    paths = sorted(path for path in (HERE / folder).iterdir() if path.suffix in (".tfs", ".py"))
    return [pytest.param(path, id=path.name) for path in paths]


def bare(case):
    """Without its comments, which would give the answer away."""
    return "".join(line.split("#")[0].rstrip() + "\n" for line in case.read_text(encoding="utf-8").splitlines())


@pytest.fixture
def reports(monkeypatch):
    """The diagnostics that have been shown, as data."""
    from tfsh.display.plain import PlainOutput

    shown, report = [], PlainOutput.report
    monkeypatch.setattr(PlainOutput, "report", lambda self, found: (shown.append(found), report(self, found))[1])
    return shown


@pytest.mark.parametrize("case", cases("mistakes"))
def test_the_report_says_what_a_tutor_would_and_its_suggestion_mends(case, python, reports):
    text, name = case.read_text(encoding="utf-8"), f"case{case.suffix}"
    marks = {n: m[1] for n, line in enumerate(text.splitlines(), 1) if (m := re.search(r"# (error|warning)$", line))}
    level, done = next(iter(marks.values())), python(bare(case), name=name)
    assert done.status == (level == "error")
    assert [each.severity for each in reports] in ([level], ["warning", "error"])
    assert marks.keys() & {int(number) for number in re.findall(rf"{name}:(\d+)", done.err)}
    assert "\nhelp: " in done.err
    assert len(done.err.splitlines()) <= 20
    if wanted := re.search(r"(?m)^# It must say: (.+)", text):
        words = " ".join(line.strip() for line in done.err.splitlines() if not re.match(r"\s*\d+ \|", line))
        assert re.search(wanted[1], words, re.IGNORECASE), done.err
    first = reports[0]
    if first.suggestion and first.suggestion.certain:
        assert mended(first)
    if program := mended(first):
        again = python(program, name=name)
        assert f"[{first.name}]" not in again.err
        if first.suggestion.certain:
            assert (again.status, again.err) == (0, "")
            assert again.out.splitlines()[-1:] == ([MEANT[case.stem]] if case.stem in MEANT else [])


@pytest.mark.parametrize("case", cases("right"))
def test_a_right_program_that_looks_wrong_gets_no_report(case, python):
    done = python(bare(case), name=f"case{case.suffix}")
    assert (done.status, done.err) == (0, "")
