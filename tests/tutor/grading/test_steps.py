"""Steps as text, in progress and in hand-ins: whatever is written is read back, and damage gets an error."""

import contextlib
import random
import shutil

import pytest

from tests.tutor.test_guide import SAMPLES, Shell
from tfsh.errors import TfshValueError
from tfsh.graph.wording import shell_word
from tfsh.tutor.grading.handin import handin_text, parse_handin
from tfsh.tutor.work.steps import WorkStep, as_texts, from_texts

LINES = ["x = 1", "#: stopped 3", "#|a", "\\#: b", "# task: a", "\\# task: a", "# student: b", "é\u2028#|", ""]
CONTENTS = [b"", b"\n", b"1,2\n", b"1\r\n", b"# task: a\n#: stopped 1", b" \t", bytes(range(256))]


def some_step(chance):
    return WorkStep(
        "\n".join(["if true {", *chance.choices(LINES, k=chance.randrange(4)), "}"]),
        chance.choice([0, 1, 10**12]),
        {chance.choice(["a.csv", 'b" text', "C:\\é\n"]): chance.choice(CONTENTS) for _ in range(chance.randrange(3))},
        chance.choice([(), ("GPU:0", "XLA_CPU:0")]),
        chance.random() < 0.5,
    )


@pytest.mark.parametrize("seed", range(5))
def test_what_is_written_is_read_back(seed):
    chance = random.Random(seed)
    for _ in range(100):
        steps = [some_step(chance) for _ in range(chance.randrange(1, 5))]
        assert from_texts(as_texts(steps)) == steps
        steps = [step._replace(stopped=step.stopped + 1) for step in steps]  # A note tells where each begins.
        handin = parse_handin(handin_text("s", {"a/b": steps}))
        assert [step._replace(text=step.text.strip()) for step in handin.steps(handin.sections["a/b"])] == steps


def test_damage_raises_only_our_own_error():
    chance, text, refused = random.Random(0), (SAMPLES / "handin_v2.tfs").read_text(), 0
    for _ in range(1000):
        at = chance.randrange(len(text))
        try:
            from_texts([text[:at] + chance.choice(["", '"', "\\", "é", "\n", "#:"]) + text[at + chance.randrange(3) :]])
        except TfshValueError:
            refused += 1
    assert 100 < refused < 900


def test_progress_of_format_2_is_resumed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = Shell(SAMPLES / "honest.md")
    shutil.copytree(SAMPLES / "progress_v2_notes", shell.folder)
    assert shell("lesson 1", "skip", "round(float(run w), 1)").endswith("\n0.6\n")


def test_ctrl_c_while_reopening_loses_no_later_statement(tmp_path, monkeypatch):
    def ctrl_c(self):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    Shell()("lesson", "for i in range(3) { }", "y = x * 2")
    with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        patch.setattr("tfsh.tutor.work.pace.Pace.beat", ctrl_c)
        Shell()("lesson", "z = 1")
    assert "✓ Right" in Shell()("lesson", "check")


@pytest.mark.parametrize(
    ("system", "text", "word"),
    [
        ("linux", "my logs", "'my logs'"),
        ("linux", "-x", "./-x"),
        ("win32", r"C:\logs\a", r"C:\logs\a"),
        ("win32", r"C:\my logs & Zoë's", '"C:\\my logs & Zoë\'s"'),
        ("win32", "tfsh[plot]", '"tfsh[plot]"'),
        ("win32", "$(it's)", "'$(it''s)'"),
    ],
)
def test_a_hint_is_quoted_for_the_users_shell(system, text, word, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", system)
        quoted = shell_word(text)
    assert quoted == word
