"""The commands of a lesson, and the progress behind them."""

import io
import json
import re
import shutil
from pathlib import Path

import pytest

from tfsh.api import open_workspace
from tfsh.display.markdown import Markdown
from tfsh.display.plain import PlainOutput
from tfsh.display.terminal import TerminalOutput
from tfsh.errors import TfshError
from tfsh.tutor.checks.attempt import Attempt
from tfsh.tutor.course.copies import build_students_copy
from tfsh.tutor.course.folder import Course, built_in_folder
from tfsh.tutor.guide.guide import Guide

SAMPLES = Path(__file__).parent / "samples"


class Shell:
    """A prompt on a course. Dropping one without a word is what a kill does."""

    def __init__(self, path=SAMPLES / "format_v1.md"):
        self.screen = io.StringIO()
        self.workspace = open_workspace(PlainOutput(self.screen, self.screen, width=200))
        self.workspace.guide = Guide(self.workspace, Course(path))
        self.folder = self.workspace.guide.progress.folder

    def __call__(self, *lines):
        start = self.screen.tell()
        for line in lines:
            try:
                self.workspace.execute(line)
            except TfshError as error:
                self.workspace.report(error)
        return self.screen.getvalue()[start:]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell()


def test_a_lesson_from_start_to_end(shell):
    opening = shell("lesson")
    assert all(words in opening for words in ("0 of 3", "Opening prose", "Task 1 of 3: Twice", "x = placeholder"))
    assert "factor" not in opening
    assert "nothing is called `y` yet" in shell("check")
    assert "A constant will not do" in shell("y = const [2.0]", "check")
    assert "A nudge" in shell("hint")
    assert shell("hint", "hint").count("Nearly the answer") == 2
    assert "y = x * 2" in shell("solution")
    assert "Task 1 of 3" in shell("lesson")
    assert "SECRET explanation" in shell("y = x + x", "check")
    assert shell("run y feed x=[1]") == "[2.]\n"
    second = shell("lesson")
    assert all(words in second for words in ("Between the tasks", "error[uninitialized]", "Ready for you: `x`, `w`"))
    assert "y" not in shell.workspace.names
    assert shell.workspace.status.startswith("lesson 1, task 2 of 3")
    assert "Right" in shell("init", "check")
    ending = shell("lesson", "guess = 1", "check", "lesson")
    assert "Closing prose" in ending
    assert "You have finished" in ending
    assert "3 of 3" in Shell()("lesson")
    assert "Task 3 of 3" in shell("back")


def test_skip_and_back_keep_the_work_and_restart_clears_it(shell):
    assert "first task" in shell("lesson", "y = -x", "back")
    assert "y = -x" in shell("skip", "back")
    assert shell("run y feed x=[1]") == "[-1.]\n"
    assert "nothing is called `y`" in shell("lesson restart", "skip", "back", "check")
    assert "nothing-to-undo" in shell("undo")
    assert "3 tasks to do" in shell("skip", "skip", "skip")


def test_resuming_rebuilds_values_sourced_files_history_and_undo(shell, tmp_path):
    (tmp_path / "mine.tfs").write_text("init\nbump = assign_add(w, 1.0)")
    shell("lesson", "skip", 'source "mine.tfs"', "run bump", "a = 1", "a = 2", "undo", "b = -w", "if 1 { run bump; c }")
    (tmp_path / "mine.tfs").unlink()
    again = Shell()
    assert "Task 2 of 3" in again("lesson")
    assert again("run w", "a") == "3.0\n1\n"
    assert "took back: b = -w" in again("undo")
    assert again("history").startswith("x = placeholder f32[?]\nw = var 1.0\ninit\n")


def test_the_students_own_work_comes_back(shell):
    assert "put aside" in shell("mine = var 4", "init", "lesson 1")
    shell("skip", "lesson stop")
    assert shell("run mine", "history") == "4\nmine = var 4\ninit\nrun mine\n"
    assert "no lesson is under way" in shell("check")
    assert "inside a block" in shell("if true { lesson }")


def test_two_shells_keep_each_others_passes(shell):
    other = Shell()
    shell("lesson")
    other("lesson", "y = x * 2", "check", "skip", "skip", "guess = 1", "check")
    shell("y = x", "check", "skip", "init", "check")
    assert "3 of 3" in Shell()("lesson list")
    assert "y = x * 2" in shell("back")
    assert "0 of 3" in other("lesson reset", "lesson list")


def test_progress_of_format_1_is_resumed(shell):
    shutil.copytree(SAMPLES / "progress_v1", shell.folder)
    assert "1 of 3" in shell("lesson")
    assert shell("run w") == "5.0\n"


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b"[]", b'{"format": 1, "statements": [3]}', b"[" * 100_000])
def test_a_damaged_file_costs_only_itself(shell, damage):
    shutil.copytree(SAMPLES / "progress_v1", shell.folder)
    (shell.folder / "lesson-format_v1" / "repair.draft.json").write_bytes(damage)
    shown = shell("lesson", "init", "check")
    assert shown.count("is damaged") == 1
    assert "2 of 3" in Shell()("lesson list")


def test_the_file_of_a_newer_tfsh_is_left_alone(shell):
    shutil.copytree(SAMPLES / "progress_v1", shell.folder)
    file = shell.folder / "lesson-format_v1" / "twice.passed.json"
    file.write_text('{"format": 99}')
    assert "newer tfsh" in shell("lesson", "back", "y = x * 2", "check")
    assert json.loads(file.read_text()) == {"format": 99}


def test_a_lesson_goes_on_where_nothing_can_be_written(shell, home):
    (home / "data").write_text("a file, where the folder should be")
    shown = shell("lesson", "y = x * 2", "check", "lesson", "back", "lesson list")
    assert shown.count("progress is not saved") == 1
    assert "earlier work is back" in shown
    assert "1 of 3" in shown
    assert "0 of 3" in shell("lesson reset", "lesson list")


def test_the_students_copy_runs_with_no_secrets(shell, tmp_path):
    build_students_copy(SAMPLES / "format_v1.md", tmp_path / "out", shell.workspace.commands)
    copy = tmp_path / "out" / "format_v1.md"
    assert "SECRET" not in copy.read_text()
    student = Shell(copy)
    assert "no solutions" in student("lesson", "solution")
    assert "Not yet" in student("y = const [2.0]", "check")
    assert "typed nothing" in student("skip", "skip", "check")
    assert "Kept" in student("guess = 7", "check")


def test_a_student_who_keeps_failing_is_shown_the_ways_out(shell):
    assert "Stuck?" not in shell("lesson", "check", "check")
    assert "`solution` shows the model answer" in shell("check")


def test_the_output_of_a_starter_stands_between_it_and_the_prose_below(tmp_path):
    lesson = tmp_path / "one.md"
    lesson.write_text(
        "<!-- tfsh lesson, format 1 -->\n# One\n## Mend {#mend}\nAbove.\n```tfsh starter\nprint 6 * 7\n```\nBelow.\n"
        "### Check\n```tfsh\nstudent.y\n```\n### Solution\n```tfsh\ny = 1\n```\n"
    )
    shell = Shell(lesson)
    shown = shell("lesson")
    assert shown.index("Above.") < shown.index("print 6 * 7") < shown.index("42") < shown.index("Below.")
    assert "Below." in shell("lesson")


@pytest.mark.parametrize("lesson", Course(built_in_folder()).lessons, ids=lambda lesson: lesson.id)
def test_a_built_in_lesson_suits_a_window_of_80_by_30(lesson, tmp_path, monkeypatch):
    """No code is wrapped, and a request is still on the screen when the prompt returns."""
    monkeypatch.chdir(tmp_path)
    for task in lesson.tasks:
        shown = [task.prose, task.after_starter, task.explanation, *task.hints, f"```tfsh\n{task.solution.text}\n```"]
        blocks = re.findall("```tfsh\n(.*?)```", "\n".join(shown), re.S)
        assert [line for block in blocks for line in block.splitlines() if len(line) > 76] == []
        if task.starter and not task.after_starter:
            screen = io.StringIO()
            workspace = open_workspace(TerminalOutput(screen, screen, width=80))
            workspace.context.output.show(Markdown(task.prose, workspace.commands))
            with Attempt(workspace, lesson, task) as attempt:
                attempt.start()
            assert screen.getvalue().count("\n") <= 24, task.id


def test_a_lesson_may_be_named_by_any_value(shell):
    assert "Task 1 of 3" in shell("lesson name=1")
    assert "error[no-such-lesson]" in shell("lesson name=[1]")


def test_a_student_jumps_to_a_task_and_a_lesson_opens_at_the_first_unfinished_one(shell):
    assert "Task 3 of 3" in shell("lesson 1.3")
    assert "Task 3 of 3" in Shell()("lesson")
    assert "Task 1 of 3" in shell("lesson 1")
    assert re.search(r"1  Twice.* passed\n.*← here", shell("y = x * 2", "check", "task 2", "task"))
    assert "y = x * 2" in shell("task twice")
    assert "from 1 to 3" in shell("task 4")
    assert "Task 2 of 3" in shell("task 3", "lesson 1")
    assert shell("task = 5", "task") == "5\n"


def test_a_line_that_failed_is_not_shown_as_restored(shell):
    shell("lesson", "y = nope")
    assert "earlier work" not in Shell()("lesson")
    shell("z = -x", "run z")
    assert re.search(r"clears it\):\s+z = -x\s+Type `check`", shell("skip", "back"))


def test_the_built_in_course_is_copied_with_an_identity_of_its_own(tfsh, tmp_path, monkeypatch):
    (short := tmp_path.resolve() / "lessons").mkdir()
    shutil.copy(min(built_in_folder().glob("*.md")), short)
    monkeypatch.setattr("tfsh.tutor.course.folder.built_in_folder", lambda: short)
    assert tfsh("course", "copy", "built-in", "mine")[0] == 0
    original, copy = Course(), Course(Path("mine"))
    assert [each.path.read_bytes() for each in copy.lessons] == [each.path.read_bytes() for each in original.lessons]
    assert "Right" in Shell(Path("built-in"))("lesson 1", original.lessons[0].tasks[0].solution.text, "check")
    assert "Task 1 of" in Shell(Path("mine"))("lesson 1")
    assert tfsh("course", "copy", "built-in", "mine")[0] == 1


def test_the_built_in_course_is_built_for_students(tfsh):
    assert tfsh("course", "build", "built-in", "out")[0] == 0
    built = Course(Path("out")).lessons
    assert len(built) == len(list(built_in_folder().glob("[0-9]*.md")))
    assert not any(task.solution for lesson in built for task in lesson.tasks)
    assert "students' copy" in tfsh("course", "copy", "out", "mine")[1]
