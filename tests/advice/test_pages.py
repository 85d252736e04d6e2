"""Every diagnostic has a page and a help line, and every page's examples do what it says."""

import ast
import functools
import re
import runpy
from pathlib import Path

import pytest

import tfsh
from tfsh.advice.explanations import page, page_names
from tfsh.graph import current
from tfsh.v1.prompt import run_for

PACKAGE = Path(tfsh.__file__).parent
# Faults of tfsh and of a lesson's file, which no program should be able to cause, and a limit of the sandbox alone.
# The examples about a notebook's cell are tried in tests/jupyter.
WITH_EXAMPLES = [name for name in page_names() if name not in ("internal", "bad-lesson", "too-slow", "cell-run-twice")]


def is_name(node):
    return isinstance(node, ast.Constant) and re.fullmatch("[a-z]+(-[a-z]+)*", str(node.value))


def makes_diagnostic(call):
    """A call of one of tfsh's error classes, or of anything that takes a name and help, or passes them on."""
    callee = ast.unparse(call.func).rpartition(".")[2]
    ours = callee in vars(tfsh.errors) and callee.endswith(("Error", "Assert", "warning"))
    return callee not in ("add_argument", "add") and (
        ours or callee == "fault" or any(each.arg == "help" for each in call.keywords)
    )


@functools.cache
def diagnostics():
    """The place, the possible names and the call of each diagnostic in the source."""
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        lines = path.read_text(encoding="utf-8").split("\n")
        for call in ast.walk(ast.parse("\n".join(lines))):
            if isinstance(call, ast.Call) and call.args and makes_diagnostic(call):
                call.is_helped_later = lines[call.end_lineno].lstrip().startswith("error.help = ")
                first = call.args[0]
                choices = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
                found.append((f"{path.name}:{call.lineno}", [each.value for each in choices if is_name(each)], call))
    return found


def test_every_diagnostic_has_a_page_and_every_page_a_diagnostic():
    from tfsh.lang.host.errors import ADVICE

    names = {name for _, names, _ in diagnostics() for name in names} | {name for _, name, _ in ADVICE}
    assert names == set(page_names())


def test_every_diagnostic_has_help():
    def has_help(call):
        given = [each.value for each in call.keywords if each.arg == "help"] or call.args[3:]
        return call.is_helped_later or (given and ast.unparse(given[0]) != "''")

    assert [place for place, names, call in diagnostics() if names and not has_help(call)] == []


@pytest.fixture
def workspace(workspace, monkeypatch):
    """It runs Python too, as that of the `tfsh` command does."""
    monkeypatch.setattr(current, "_OF_THE_PROCESS", [])
    workspace.run_python = run_for
    return workspace


def prepared(name):
    entry = page(name)
    for file, text in entry.files.items():
        Path(file).write_text(text, encoding="utf-8")
    return entry


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_wrong_example_gives_its_diagnostic(name, workspace, stderr):
    try:
        workspace.execute(prepared(name).example("Wrong"))
        workspace.adviser.file_ends()
    except tfsh.errors.TfshError as error:
        workspace.report(error)
    assert re.findall(r"(?m)^(?:error|warning)\[(.*?)\]", stderr.getvalue()) == [name]
    assert "\nhelp: " in stderr.getvalue()


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_right_example_gives_none(name, workspace):
    program = prepared(name).example("Right")
    workspace.execute(program)
    workspace.adviser.file_ends()
    assert program
    assert workspace.last_diagnostic is None


def test_the_docs_page_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "write_errors_page.py"))
    assert script["TARGET"].read_text(encoding="utf-8") == script["document"](), "run scripts/write_errors_page.py"
