"""Every example in the manual runs, and prints what the page says. Every link leads somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from tfsh import cli
from tfsh.advice.building import nodes
from tfsh.errors import InternalError, TfshError

ROOT = Path(__file__).parent.parent
# These pages are generated from tables whose examples have tests of their own.
GENERATED = ("errors.md", "functions.md", "commands.md")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?P<fence>`{3,})(?P<info>.*)\n(?P<text>(?:.*\n)*?)(?P=fence)$", re.MULTILINE)


def examples(language):
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        blocks = [] if page.name in GENERATED else list(BLOCK.finditer(text))
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block["info"].split()[:1] == [language]:
                output = following["text"] if following and following["info"] == "output" else None
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(block["text"], block["info"], output, id=f"{page.name}:{line}")


@pytest.mark.parametrize(("program", "info", "output"), list(examples("tfsh")))
def test_an_example_does_what_the_page_says(program, info, output, workspace, stdout, stderr):
    workspace.context.hardware.prefer("CPU:0")
    if "error" in info.split():
        with pytest.raises(TfshError) as caught:
            workspace.execute(program)
        assert not isinstance(caught.value, InternalError)
        workspace.report(caught.value)
    else:
        workspace.execute(program)
    if output is not None:
        printed = stdout.getvalue() + stderr.getvalue()
        assert [line.rstrip() for line in printed.splitlines()] == [line.rstrip() for line in output.splitlines()]


@pytest.mark.parametrize(("program", "info", "output"), list(examples("python")))
def test_a_python_example_does_what_the_page_says(program, info, output, python):
    ran = python(program, flags=["--device", "CPU:0"])
    assert ran.status == ("error" in info.split()), ran.err
    if output is not None:
        printed = ran.out + ran.err
        assert [line.rstrip() for line in printed.splitlines()] == [line.rstrip() for line in output.splitlines()]


def block_holding(words, name):
    blocks = BLOCK.finditer((ROOT / "docs" / name).read_text(encoding="utf-8"))
    return next(block["text"] for block in blocks if words in block["text"])


def test_a_warning_can_be_added_as_the_architecture_says(run_tfs, stderr, monkeypatch):
    defined = {}
    exec(block_holding("def relu_twice", "architecture.md"), defined)
    monkeypatch.setattr(nodes, "RULES", {**nodes.RULES, defined["RELU"]: (defined["relu_twice"],)})
    run_tfs("h = relu([1.0])")
    assert not stderr.getvalue()
    run_tfs("relu(h)")
    assert stderr.getvalue().startswith("warning[relu-twice]: `h` is a relu already")


def test_the_teachers_first_commands_do_what_the_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for step in block_holding("course new", "teaching.md").split("$ tfsh ")[1:]:
        typed, _, shown = step.partition("\n")
        if typed.startswith("course"):
            assert cli.main(shlex.split(typed, comments=True)) == 0
            assert shown in capsys.readouterr().out
    assert (tmp_path / "handout" / "01-first-steps.md").exists()


def test_the_hand_in_of_the_grading_page_gets_the_row_shown_there(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    Path("handin.tfs").write_text(block_holding("# tfsh hand-in", "grading.md"))
    assert cli.main(["course", "new", "mycourse"]) == 0
    capsys.readouterr()
    assert cli.main(["grade", "mycourse", "handin.tfs"]) == 0
    shown = block_holding("$ tfsh grade", "grading.md")
    assert capsys.readouterr().out.splitlines()[:3] == shown.splitlines()[1:4]


@pytest.mark.parametrize(
    "words",
    [
        *("", "learn", "handin", "grade", "present", "kernel install", "web", "web build"),
        *(f"course {action}" for action in ("new", "copy", "test", "build", "gradescope")),
    ],
)
def test_every_flag_is_in_the_manual(words, capsys):
    assert cli.main([*words.split(), "--help"]) == 0
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert f"tfsh {words}" in manual
    assert [flag for flag in re.findall(r"(?<!\w)--[a-z-]+", capsys.readouterr().out) if f"`{flag}" not in manual] == []


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    wanted = {}
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        wanted.setdefault(page.parent / file if file else page, set()).update([anchor] if anchor else [])
    for target, named in wanted.items():
        assert target.exists()
        assert not named or named - anchors(target) == set()
