"""`tfsh present`: the steps of a script, the talk forward and back, and the notes."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tfsh.tutor.lecture.script import read_steps
from tfsh.tutor.lecture.talk import Talk

EXAMPLE = Path(__file__).parents[2] / "examples" / "lectures" / "graphs.tfs"


@pytest.fixture
def present(tfsh):
    def run(script, *typed, flags=()):
        Path("talk.tfs").write_text(script, encoding="utf-8")
        status, shown = tfsh("present", "talk.tfs", *flags, typed="".join(f"{line}\n" for line in typed))
        assert status == 0, shown
        return shown

    return run


def answers(shown):
    return re.findall(r"(?m)^= (.*)", shown)


@pytest.mark.parametrize(
    "statements",
    [
        ["a = 1; b = 2  # both", "  c = [1,\n2]", "run a,\nb"],
        ["if a:\n    # why\n    b\n\n    c\nelse:\n    d", "e"],
        ["for i in x {\nnot right\n}", "try {\n}\ncatch {\n}", "f"],
        ['s = """\n# no comment\n(\n"""', "t = 1 + \\\n2"],
        ["a = (1 +", "b = 2", "d = 'open", 'e = """open', "f = (3)"],
        ["def f(x) {\n  return (x\n}", "g"],
    ],
)
def test_a_script_is_cut_between_its_statements(statements):
    assert [step.code for step in read_steps("\n".join(statements))] == statements


def test_comments_become_prose():
    steps = read_steps("#!/bin/tfsh\n## Title\n\n# Alone.\n\n# # Next\n# -----\n# Why?\n# allow: x\na\n# The end")
    assert [(step.heading, step.prose, step.code, step.asks) for step in steps] == [
        ("Title", "## Title\nAlone.", "", False),
        ("Next", "# Next\n\nWhy?", "a", True),
        ("", "The end", "", False),
    ]


@given(st.lists(st.sampled_from(["a", " ", "\n", "\n", "#", "(", ")", "{", "}", "if b:", "else", ",", '"""', "'"])))
def test_no_code_is_lost_and_each_step_knows_its_line(pieces):
    lines = (text := "".join(pieces)).split("\n")
    covered = set()
    for step in filter(lambda step: step.code, read_steps(text)):
        numbers = range(step.line - 1, step.line + step.code.count("\n"))
        assert "\n".join(lines[number] for number in numbers).rstrip() == step.code
        assert covered.isdisjoint(numbers)
        covered.update(numbers)
    assert all(line.strip()[:1] in ("", "#") for number, line in enumerate(lines) if number not in covered)


def test_errors_name_their_line_and_the_talk_goes_on(present):
    shown = present("# Prose.\nx = (1 +\n\nnope\nlesson 1\nprint '=', 6 * 7\n")
    assert re.findall(r"--> talk.tfs:(\d+)", shown) == ["2", "4", "5"]
    assert shown.index("Prose.") < shown.index("tfsh> x = (1 +") < shown.index("SyntaxError") < shown.index("= 42")


def test_going_back_restores_the_graph_names_values_and_random_state(present):
    script = (
        "w = var random_normal([]); r = random_uniform([]); xs = []; init\nrun w.assign_add(r); xs.append(1); y = 1"
    )
    probe = "print '=', (run w, r), np.random.rand(), xs, len(get_default_graph().get_operations())"
    shown = present(script, "", probe, "", probe, "back", probe, "y", "quit")
    before, after, again = answers(shown)
    assert before == again != after
    assert "NameError" in shown


def test_a_question_stands_until_the_talk_goes_back_past_it(present):
    probe = "print '=', a"
    typed = ["", "if true:", "  a += 10", "", "", "", probe, "back", probe, "back", probe, "goto 3", probe]
    assert answers(present("a = 1\na *= 2\na += 100", *typed)) == ["122", "22", "1", "102"]


def test_goto_takes_a_word_of_a_heading(present):
    shown = present("## One\na = 1\n## Two\na = 2\na = 3", "goto two", "print '=', a", "goto 9", "back 9", "a", "quit")
    assert answers(shown) == ["2"]
    assert all(words in shown for words in ("from 1 to 3", "at step 0 of 3", "NameError"))


def test_a_replay_writes_no_file_and_reads_them_as_they_were(workspace, stdout, tmp_path):
    workspace.execute('w = var 5; init; save "w.npz"')
    lines = ['w = var 0; restore "w.npz"; had = exists("new/w.npz")', 'run w.assign_add(1); save "w.npz"']
    lines += ['save "new/w.npz"', 'init; restore "w.npz"', "pass"]
    Path("talk.tfs").write_text("\n".join(lines))
    talk = Talk(workspace, Path("talk.tfs"))
    talk.go_to(5, 80)
    Path("new/w.npz").write_text("mine")
    written = Path("w.npz").stat()
    for place, value in [(1, 5), (4, 6), (4, 6)]:
        talk.go_to(place, 80)
        talk.ask("print '=', (run w), had")
        assert answers(stdout.getvalue())[-1] == f"{value} False"
    assert (Path("w.npz").stat().st_ino, Path("new/w.npz").read_text()) == (written.st_ino, "mine")


def test_a_replay_stops_where_ctrl_c_did(workspace, stdout):
    Path("talk.tfs").write_text("n = 0\nfor i in range(50) { n += 1; if n == 7 { print 'now' } }\nn = -1")
    talk = Talk(workspace, Path("talk.tfs"))
    talk.advance()

    def press(text, end="\n"):
        if text == "now":
            raise KeyboardInterrupt

    talk.output.print = press
    assert not talk.advance()
    talk.advance()
    talk.go_to(2, 80)
    assert workspace.names["n"] in (6, 7)


def test_the_notes_keep_text_as_text(present):
    script = '# A <b>tag</b>, `a <b>`.\n# ```\n# open <i>\nprint "```\\n<script>\\x1b"\nx = const 1\ndraw x\nnope\n'
    present(f'{script}draw x file="x.svg"\nquit\nprint "never"', flags=["--notes", "notes.md"])
    notes = Path("notes.md").read_text(encoding="utf-8")
    page = MarkdownIt().render(notes)
    assert set(re.findall(r"<(\w+)", page)) == {"p", "pre", "code"}
    assert all(words in page for words in ("A &lt;b&gt;tag", "<code>a &lt;b&gt;</code>", "┌", "NameError", "\\x1b"))
    assert page.count('class="language-output"') == 4
    assert "never" not in notes and "\x1b" not in notes and not Path("x.svg").exists()


def test_the_notes_replace_only_notes_that_nobody_edited(present, tfsh):
    for script in ("a = 1", "a = 2"):
        present(script, flags=["--notes", "notes.md"])
    Path("notes.md").write_text(edited := Path("notes.md").read_text() + "Mine.")
    for name in ("notes.md", "talk.tfs"):
        status, shown = tfsh("present", "talk.tfs", "--notes", name)
        assert status == 1 and "file-in-the-way" in shown
    assert (Path("notes.md").read_text(), Path("talk.tfs").read_text()) == (edited, "a = 2")
    assert "a = 2" in edited
    assert tfsh("present", "absent.tfs")[0] == 1


def test_the_example_shows_what_its_prose_says(tfsh):
    assert tfsh("present", str(EXAMPLE), "--notes", "notes.md") == (0, "wrote notes.md\n")
    outputs = re.findall(r"(?s)```output\n(.*?)\n```", notes := Path("notes.md").read_text(encoding="utf-8"))
    reports = re.findall(r"(?m)^(?:error|warning)\[(.*?)\]", notes)
    assert reports == ["matmul-sizes", "missing-feed", "uninitialized"]
    assert all(words in notes for words in ("12.0", "-16.0", "2.99", "Cos", "Send"))
    assert max(len(line) for output in outputs for line in output.split("\n")) <= 80
    assert max(output.count("\n") for output in outputs) < 21
