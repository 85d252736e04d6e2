"""Many kinds of honest student take a students' copy, hand in, and are graded. The ticks must equal the grade."""

import contextlib
import importlib.util
import io
import json
import shutil
from pathlib import Path

import pytest

from tests.tutor.test_guide import SAMPLES, Shell
from tfsh.api import open_workspace
from tfsh.cli import main
from tfsh.output import Silence
from tfsh.runtime.devices import Device
from tfsh.tutor.course.copies import build_students_copy
from tfsh.tutor.sandbox.allowance import Allowance

TASKS = ["twice", "train", "roll", "guess", "fail", "draw"]
FILES = {
    "two.csv": "2\n",
    "secret.csv": "31337\n",
    "sub/six.csv": "1,2,3\r\n",
    "sub/six.tfs": 'guess = load("six.csv").sum()',
    "try.tfs": "y = x * 3\nprint 1\nother = 1",
    "outer.tfs": 'a = 1\nsource "try.tfs"\nb = 2',
    "whole.tfs": "y = x * 2\ncheck",
    "step.tfs": "run train",
    "handout/mine.csv": "6\n",
}
ENDLESS = "n = 0; while true { run train; n += 1; if n == 200 { print 'Ctrl-C' } }"
BUSY = "t = clock(); while clock() - t < 0.3 { }"
TRAIN = "for i in range(100) { run train }"

# For each student, the task and the lines. `check` comes last unless it is among them, and "again" is a new shell.
STUDENTS = {
    "plain": ("twice", "y = x * 2"),
    "slips": ("twice", "hunter2", "31337", '"hunter2"', 'print "hunter2"', 'x * "hunter2"',
              'load("secret.csv")', "y = x * 2"),
    "undoes": ("twice", "y = x * 2", "y = x * 31337", "run y feed x=[1]", 'z = load("secret.csv")', "undo", "undo"),
    "undoes-a-run": ("train", "init", TRAIN, "undo"),
    "undoes-a-change": ("guess", "l = [6, 5]", "last = l.pop()", "undo", "guess = l[-1]"),
    "fails-half-way": ("guess", "l = []", "if true { l.append(6); oops }", "guess = l[0]"),
    "corrects": ("twice", "y = abs(x) * 2", "check", "y = x * 2"),
    "corrects-and-explores": ("twice", "y = abs(x) * 2", "check", "y = x * 2", "y = x * 5"),
    "corrects-next-day": ("guess", "guess = 5", "check", "guess = 6", "again", "z = 1"),
    "restarts": ("guess", "guess = 5", "check", "lesson restart", "guess = 6"),
    "explores": ("train", "init", TRAIN, "check", "init"),
    "stops-training": ("train", "init", ENDLESS),
    "stops-and-comes-back": ("train", "init", ENDLESS, "again"),
    "stops-a-spin": ("guess", "for i in range(10**9) { guess = min(i, 6); if i == 9 { print 'Ctrl-C' } }"),
    "tries-at-length": ("twice", *[BUSY] * 4, "t = clock(); while clock() - t < 1.1 { }", "y = x * 2"),
    "own-file": ("twice", 'y = x * load("two.csv").sum()'),
    "own-file-next-day": ("guess", 'k = load("two.csv").sum()', "again", 'guess = k + 2 * load("two.csv").sum()'),
    "own-file-in-the-course": ("guess", 'guess = load("mine.csv").sum()'),
    "asks-for-a-file": ("guess", 'guess = 6 if exists("secret.csv") else 0'),
    "sources": ("guess", 'source "sub/six.tfs"'),
    "sources-a-check": ("twice", 'source "whole.tfs"'),
    "sources-in-a-loop": ("train", "init", 'for i in range(100) { source "step.tfs" }'),
    "undoes-a-source": ("twice", "y = x * 2", 'source "try.tfs"', "undo"),
    "undoes-two-sources": ("twice", "y = x * 2", 'source "outer.tfs"', 'source "try.tfs"', "undo", "undo"),
    "saves-elsewhere": ("train", "init", TRAIN, 'save "../w.npz"', "init", 'restore "../w.npz"'),
    "saves-and-comes-back": ("train", "init", TRAIN, 'save "w.npz"', "init", "again", 'restore "w.npz"'),
    "own-session": ("train", "s = Session()", "s.run(global_variables_initializer())",
                    "for i in range(100) { s.run(train) }"),
    "has-a-gpu": ("twice", 'with device("/gpu:0") { y = x * 2 }'),
    "rolls": ("roll", "a = run die", "undo", "np.random.rand()", "seen = run die"),
    "names-a-command": ("guess", "back = 6", "guess = back"),
    "meets-errors": ("fail", "run x", "hunter2"),
}  # fmt: skip
if importlib.util.find_spec("matplotlib"):
    STUDENTS["draws"] = ("draw", 'plot [1, 2] file="line.png"')


class Student(Shell):
    def __init__(self):
        super().__init__(Path("handout"))
        output = self.workspace.context.output
        output.print = lambda text, end="\n": ctrl_c() if text == "Ctrl-C" else type(output).print(output, text, end)

    def type(self, line):
        with contextlib.suppress(KeyboardInterrupt):
            return self(line)
        return ""

    def go_to(self, task):
        self("lesson 1")
        while (step := TASKS.index(task) - self.workspace.guide._index) != 0:
            self("skip" if step > 0 else "back")
        return self


def ctrl_c():
    raise KeyboardInterrupt


def take(name, task, *lines):
    student, shown = Student().go_to(task), ""
    if name == "has-a-gpu":
        vars(student.workspace.context.hardware).update(_gpus=[Device("GPU", 0)], _xla_devices=[])
    for line in lines if "check" in lines else (*lines, "check"):
        if line == "again":
            student = Student().go_to(task)
        else:
            shown += student.type(line)
    return shown


def settle_in(folder, patch):
    (folder / "work/sub").mkdir(parents=True)
    patch.chdir(folder / "work")
    patch.setenv("XDG_DATA_HOME", str(folder / "data"))
    build_students_copy(SAMPLES / "honest.md", Path("handout"), open_workspace(Silence()).commands)
    for name, text in FILES.items():
        Path(name).write_bytes(text.encode())


def grades(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["grade", *map(str, words), "--json"]) == 0
    return {row["student"]: row for row in json.loads(printed.getvalue())["students"]}


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    """What each student saw, each hand-in's text, and the grades."""
    folder, seen = tmp_path_factory.mktemp("class"), {}
    (folder / "course").mkdir()
    shutil.copy(SAMPLES / "honest.md", folder / "course")
    for name, lines in STUDENTS.items():
        with pytest.MonkeyPatch.context() as patch:
            settle_in(folder / name, patch)
            seen[name] = take(name, *lines)
            seen[name] += Student()(f'handin "{(folder / "in" / name).as_posix()}.tfs" name="{name}"')
        shutil.rmtree(folder / name)
    texts = {name: (folder / "in" / f"{name}.tfs").read_text() for name in STUDENTS}
    return seen, texts, grades(folder / "course", folder / "in", "--time", "1")


@pytest.mark.parametrize("name", STUDENTS)
def test_the_ticks_equal_the_grade(classroom, name):
    seen, texts, rows = classroom
    assert "✓" in seen[name]
    assert "would fail" not in seen[name]
    assert rows[name]["tasks"][f"honest/{STUDENTS[name][0]}"]["reason"] == "passed", texts[name]
    assert rows[name]["points"] == 1


def test_a_hand_in_holds_only_the_work_and_says_so(classroom):
    seen, texts, _ = classroom
    for name in ("slips", "undoes", "undoes-a-source", "undoes-two-sources"):
        assert texts[name].endswith("# task: honest/twice\ny = x * 2\n")
    assert [name for name, text in texts.items() if "hunter2" in text or "31337" in text] == []
    assert "It holds your name and 1 statement. Left out: 6 that" in seen["slips"]
    assert 'each file of yours that they read: "two.csv"' in seen["own-file"]
    assert texts["own-file-next-day"].count("#|2") == 1


def test_a_tick_says_when_a_hidden_check_is_to_come(classroom):
    seen, _, _ = classroom
    hidden = {name: "A hidden check is still to come" in shown for name, shown in seen.items()}
    assert hidden == {name: lines[0] in ("twice", "guess", "fail") for name, lines in STUDENTS.items()}


def test_a_copy_that_says_nothing_of_its_hidden_checks_keeps_the_errors(tmp_path, monkeypatch):
    settle_in(tmp_path, monkeypatch)
    Path("handout/.tfsh-course.json").unlink()
    Path("handout/honest.md").write_text(Path("handout/honest.md").read_text().partition("<!-- a check")[0])
    take("old", *STUDENTS["meets-errors"], "check", 'handin "s.tfs" name="s"')
    assert "hunter2" not in Path("s.tfs").read_text()
    assert grades(SAMPLES / "honest.md", "s.tfs")["s"]["points"] == 1


def test_no_tick_for_work_that_a_replay_cannot_repeat(tmp_path, monkeypatch):
    settle_in(tmp_path, monkeypatch)
    monkeypatch.setattr("tfsh.tutor.work.own_files.LARGEST_BYTES", 1)
    shown = take("large", "twice", 'y = x * load("../work/two.csv").sum()')
    assert "✓" not in shown
    assert "not when your statements are run again" in shown
    assert "Take care" in take("large", "guess", 'guess = 3 * load("../work/two.csv").sum()')
    assert "twice would fail: nothing is called `y`" in take("large", "twice", "z = 1", "check", "handin")


def test_no_tick_for_training_that_needs_more_than_the_time_limit(tmp_path, monkeypatch):
    settle_in(tmp_path, monkeypatch)
    monkeypatch.setattr("tfsh.tutor.work.rehearsal.Allowance", lambda: Allowance(seconds=0.02))
    shown = take("slow", "train", "init", "for i in range(100000) { if i > 99900 { run train } }")
    assert "✓" not in shown
    assert "time limit of 0.02 s" in shown


def test_the_work_can_neither_replace_nor_read_the_data_of_a_hidden_check(tmp_path):
    lesson = (SAMPLES / "honest.md").read_text().replace("guess, 6)", 'guess, load("key.csv").sum())')
    (tmp_path / "honest.md").write_text(lesson)
    (tmp_path / "key.csv").write_text("6\n")
    work = '#: file "key.csv" text\n#|7\nguess = load("key.csv").sum()\n'
    (tmp_path / "s.tfs").write_text(f"# tfsh hand-in, format 2\n# task: guess\n{work}")
    (tmp_path / "peeks.tfs").write_text('# task: guess\nguess = load("key.csv").sum()')
    (tmp_path / "knows.tfs").write_text("# task: guess\nguess = 6")
    rows = grades(tmp_path, *tmp_path.glob("*.tfs"))
    reasons = {name: row["tasks"]["honest/guess"]["reason"] for name, row in rows.items()}
    assert "`7.0` is not the answer" in reasons["s"]
    assert "does not let a program read" in reasons["peeks"]
    assert reasons["knows"] == "passed"


@pytest.mark.parametrize(("sample", "points"), [("handin_v1_honest.tfs", 5), ("handin_v2.tfs", 3)])
def test_a_hand_in_of_each_format_keeps_its_points(sample, points):
    (row,) = grades(SAMPLES / "honest.md", SAMPLES / sample).values()
    assert (row["points"], row["note"]) == (points, "")
