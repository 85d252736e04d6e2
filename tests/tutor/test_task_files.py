"""What a lesson's own code may read and write, what the student reads, and what reopening leaves alone."""

import io
from pathlib import Path

import numpy as np
import pytest

from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshError
from tfsh.tutor.course.folder import Course
from tfsh.tutor.guide.guide import Guide

MODEL = 'w = var 1.0 name="w"\ninit\n'
# Each way in which a lesson gets a statement run: its blocks, and what the student then types.
ROADS = {
    "set-up": lambda code: ({"setup": code}, []),
    "starter": lambda code: ({"starter": code}, []),
    "check": lambda code: ({"check": code}, ["check"]),
    "function": lambda code: ({"setup": f"def f() {{ {code} }}"}, ["f()"]),
    "inner function": lambda code: ({"starter": f"def f() {{ def g() {{ {code} }}; return g }}"}, ["f()()"]),
    "sourced": lambda code: ({"setup": 'source "helper.tfs"', "helper": f"def f() {{ {code} }}"}, ["f()"]),
}


@pytest.fixture(autouse=True)
def _folders(tmp_path, monkeypatch, home):
    for name in ("course", "work", "private"):
        (tmp_path / name).mkdir()
    for folder in (tmp_path / "private", tmp_path / "work", home):
        np.save(folder / "pin.npy", 4711)
    np.save(tmp_path / "course" / ".pin.npy", 4711)
    for folder in ("course", "work"):
        (tmp_path / folder / "link").symlink_to(tmp_path / "private")
    monkeypatch.chdir(tmp_path / "work")


def write_lesson(setup="", starter="", check="student.y", helper=""):
    Path("../course/helper.tfs").write_text(helper)
    Path("../course/one.md").write_text(
        f"<!-- tfsh lesson, format 1, for students -->\n# One\n## T {{#t}}\n```tfsh setup hidden\n{setup}\n```\n"
        f"```tfsh starter\n{starter}\n```\n### Check\n```tfsh\n{check}\n```\n"
    )


def visit(*lines):
    """What a new shell shows after the task itself."""
    screen = io.StringIO()
    workspace = open_workspace(PlainOutput(screen, screen, width=200))
    workspace.guide = Guide(workspace, Course(Path("../course")))
    for line in ("lesson 1", *lines):
        try:
            workspace.execute(line)
        except TfshError as error:
            workspace.report(error)
    return screen.getvalue()


def everything(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("road", ROADS)
@pytest.mark.parametrize("path", ["../private/", "{root}/private/", "~/", "link/", "", ".", "../work/"])
def test_a_lesson_reads_nothing_of_the_students(road, path, tmp_path):
    path = f"{path.format(root=tmp_path.as_posix())}pin.npy"
    blocks, typed = ROADS[road](f'assert not exists("{path}"), "se" + "en"; assert false, str(load("{path}"))')
    write_lesson(**blocks)
    shown = visit(*typed)
    assert "4711" not in shown
    assert "seen" not in shown
    assert "a lesson's own code reads only" in shown


@pytest.mark.parametrize("reader", ["source", "import", "restore"])
def test_every_reader_is_held_to_the_course(reader):
    write_lesson(setup=f'{MODEL}{reader} "../private/pin.npy"')
    assert "a lesson may not read" in visit()


@pytest.mark.parametrize("road", ROADS)
@pytest.mark.parametrize("path", ["../private/new", "~/new", "link/new", "../course/new", ".config/new"])
def test_a_lesson_writes_nothing_outside_the_working_directory(road, path, tmp_path, home):
    blocks, typed = ROADS[road](f'np.save("{path}", 1)')
    write_lesson(**blocks)
    before = everything(tmp_path)
    assert "a lesson may not write" in visit(*typed)
    assert everything(tmp_path) == before
    assert not (home / "new.npy").exists()


@pytest.mark.parametrize("writer", ['save "../x.npz"', 'export "../x.pb"', 'history "../x.tfs"', 'tensorboard "../x"'])
def test_every_writer_is_held_to_the_working_directory(writer):
    write_lesson(setup=MODEL + writer)
    assert "a lesson may not write" in visit()


@pytest.mark.parametrize("road", ROADS)
def test_a_lesson_replaces_no_file_not_even_one_that_tfsh_wrote(road, run_tfs, tmp_path, monkeypatch):
    run_tfs('np.save("work/mine.npy", 9)')
    monkeypatch.chdir(tmp_path / "work")
    blocks, typed = ROADS[road]('np.save("mine.npy", 1)')
    write_lesson(**blocks)
    visit(*typed)
    assert np.load("mine.npy") == 9


def test_a_set_up_reads_back_its_own_file_whatever_lies_there():
    write_lesson(setup='np.save("pin.npy", 1); np.save("new.npy", 2); np.save("new.npy", 3); p = load("pin.npy")')
    assert visit('print p, load("pin.npy"), load("new.npy")').endswith("1 1 3\n")
    assert (np.load("pin.npy"), np.load("new.npy")) == (4711, 3)


def test_a_lessons_function_replaces_its_own_file_on_a_later_day_too():
    write_lesson(setup='def keep(n) { np.save("kept.npy", n) }')
    visit("keep(1)", "keep(2)")
    visit("keep(3)")
    assert np.load("kept.npy") == 3
    np.save("kept.npy", 9)
    assert "file-in-the-way" in visit("keep(4)")


def test_the_student_keeps_all_rights():
    write_lesson(setup="def f() { return 1 }")
    typed = ["f()", "check", 'def g() { return load("../private/pin.npy") }', 'np.save("../private/mine.npy", g())']
    visit(*typed)
    assert np.load("../private/mine.npy") == 4711


def test_the_students_file_beats_the_courses_except_in_a_check():
    np.save("../course/data.npy", 1)
    write_lesson(check='assert load("data.npy") == 1 and load("answer.npy") == student.y == 2')
    shown = visit('np.save("data.npy", 2)', 'y = load("data.npy")', 'np.save("answer.npy", y)', "check")
    assert "Right" in shown
    assert "Right" in visit("check")
    assert visit('print load("data.npy")').endswith("\n2\n")


def test_reopening_writes_nothing_and_a_log_goes_on():
    write_lesson(setup=f'{MODEL}export "g.pb"', starter='log = summary.FileWriter("logs")')
    point = 'log.add_summary((run summary.scalar("w", w)), 1)'
    visit('save "w.npz"', point, 'other = summary.FileWriter("more")', 'history "work.tfs"')
    Path("g.pb").unlink()
    np.savez("w.npz", w=np.float32(9))
    before = everything(Path())
    assert visit('restore "w.npz"', 'import "g.pb" name="again"', "run w").endswith(".\n9.0\n")
    assert everything(Path()) == before
    visit(point)
    first, second = (file.read_bytes() for file in sorted(Path("logs").iterdir()))
    assert b"brain.Event" in second
    assert len(second) == len(first)
