"""Every example in the manual runs, and prints what the page says. Every link leads somewhere."""

import re
from pathlib import Path

import pytest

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
def test_a_python_example_runs(program, info, output, tmp_path, monkeypatch):
    compiled = compile(program, "example", "exec")
    if "import tfsh" in program:  # The others are TensorFlow's programs, or parts of tfsh's source.
        monkeypatch.chdir(tmp_path)
        exec(compiled, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
