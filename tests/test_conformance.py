"""Every program under tests/conformance prints what TensorFlow 1.13.1 printed, which is the .out file beside it.

Spacing is ignored, numbers may differ by rounding, and an expected `Kind: ...` accepts any message.
A line `# tolerance: 1e-2` in a program widens the relative tolerance.
"""

import ast
import math
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "conformance"
TOKEN = re.compile(r"\bb'[^']*'|[A-Za-z_]\w*|-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\S")
FLOAT = re.compile(r"-?(?:(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)")
ERROR = re.compile(r"^(\w+Error): .*$", re.MULTILINE)
ORDERED_DICT = re.compile(r"(?<=OrderedDict\()\{.*?\}")  # as Python has printed it since 3.12


def tokens(text):
    return [(token, line) for line in text.splitlines() for token in TOKEN.findall(line)]


def agree(want, got, tolerance):
    if FLOAT.fullmatch(want) and FLOAT.fullmatch(got):
        return math.isclose(float(want), float(got), rel_tol=tolerance, abs_tol=tolerance / 20)
    return want == got


def difference(want, got, tolerance=1e-4):
    """The first pair of lines that disagree, or None."""
    in_full = {match[0] for match in ERROR.finditer(want)}
    got = ERROR.sub(lambda match: match[0] if match[0] in in_full else f"{match[1]}: ...", got)
    end = [("", "<the end>")]
    for (a, wanted_line), (b, line) in zip(tokens(want) + end, tokens(got) + end, strict=False):
        if not agree(a, b, tolerance):
            return wanted_line, line
    return None


def misprint(case, printed):
    stated = re.search(r"# tolerance: (\S+)", case.read_text(encoding="utf-8"))
    want = case.with_suffix(".out").read_text(encoding="utf-8")
    printed = ORDERED_DICT.sub(lambda match: str(list(ast.literal_eval(match[0]).items())), printed)
    return difference(want, printed, float(stated[1]) if stated else 1e-4)


@pytest.mark.parametrize("case", sorted(FOLDER.rglob("*.tfs")), ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_prints_what_tensorflow_printed(case, workspace, stdout):
    workspace.execute_file(case, case.name)
    assert misprint(case, stdout.getvalue()) is None


@pytest.mark.parametrize("case", sorted(FOLDER.rglob("*.py")), ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_python_prints_what_tensorflow_printed(case, python):
    ran = python(case.read_text(encoding="utf-8"), name=case.name)
    assert ran.status == 0, ran.err
    assert misprint(case, ran.out) is None


def test_the_comparison_can_fail():
    assert difference("[1.0 2]\nTypeError: ...", "[ 1.00001  2 ]\nTypeError: no") is None
    assert difference("1.0", "1.01") == ("1.0", "1.01")
    assert difference("1", "1.0") == ("1", "1.0")
    assert difference("1", "1\n2") == ("<the end>", "2")
    assert difference("TypeError: ...", "ValueError: no") is not None
