"""`tfsh course` and `tfsh learn`, from the command line."""

import re
from pathlib import Path

import pytest

from tfsh.tutor.course.folder import built_in_folder, lesson_files
from tfsh.tutor.course.reader import read_lesson

TEXT = (Path(__file__).parent / "samples" / "format_v1.md").read_text()


@pytest.mark.parametrize("file", lesson_files(built_in_folder()), ids=lambda file: file.stem)
def test_a_built_in_lesson_is_proved(tfsh, file):
    status, shown = tfsh("course", "test", str(file))
    assert status == 0, shown
    tasks = read_lesson(file).tasks
    assert len(tasks) >= 6
    assert all(task.hints for task in tasks)
    assert [task.id for task in tasks if not any(each.example and each.when for each in task.mistakes)] == []


def test_the_built_in_course_fills_a_term():
    lessons = [read_lesson(file) for file in lesson_files(built_in_folder())]
    assert len(lessons) >= 20
    assert sum(len(lesson.tasks) for lesson in lessons) >= 150


def test_the_lesson_in_the_teachers_guide_is_proved(tfsh):
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    Path("doubling.md").write_text(re.search(r"(?s)````markdown\n(.*?)````", guide)[1])
    assert tfsh("course", "test", "doubling.md") == (0, "ok    doubling.md\n1 lesson, 1 task, 0 failed\n")


def test_from_an_empty_folder_to_a_student(tfsh):
    assert tfsh("course", "new", "mine")[0] == 0
    assert "is there already" in tfsh("course", "new", "mine")[1]
    assert tfsh("course", "test", "mine") == (0, "ok    01-first-steps.md\n1 lesson, 3 tasks, 0 failed\n")
    Path("mine/01-first-steps.md~").write_text(TEXT)
    Path("mine/02-dropped.md").write_text(TEXT)
    Path("mine/solutions").mkdir()
    Path("mine/solutions/all.tfs").write_text("guess = 3")
    assert tfsh("course", "build", "mine", "mine/out")[0] == 0
    Path("mine/02-dropped.md").unlink()
    assert tfsh("course", "build", "mine", "mine/out")[0] == 0
    assert sorted(file.name for file in Path("mine/out").glob("[!.]*")) == ["01-first-steps.md", "rain.csv"]
    typed = "oops\nif true {\n millimetres = inches * 25.4\n}\ncheck\nlesson\nrun totals\n"
    status, shown = tfsh("learn", "mine/out", typed=typed)
    assert status == 0
    assert all(words in shown for words in ("unknown-name", "Right", "[2.3"))
    assert "1 of 3" in tfsh("learn", "mine/out")[1].split("Task")[0]
    assert "0 of 3" in tfsh("learn", "mine/out", "--reset")[1]


def test_a_build_never_replaces_a_teachers_lesson(tfsh):
    for folder in ("a", "b"):
        tfsh("course", "new", folder)
    for out in ("a", "b"):
        assert tfsh("course", "build", "a", out)[0] == 1
        assert "### Solution" in Path(out, "01-first-steps.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("y = x * 2 ", "y = x * 3 ", "right answer to `twice` fails: SECRET check"),
        ("y = x + x ", "y = x + x; nope ", "right answer raises 1 error"),
        ("y = x * x ", "y = 2 * x ", "wrong answer to `twice` passes"),
        ("y = const [2.0] ", "y = x * 5 ", "gets no reply"),
        ("y = x * x ", "y = x * * x ", "never runs"),
        ("expect.value(given.w, 1)", "given.w", "passes when nothing is done"),
        ("factor = 2", "factor = nope", "nothing is called `nope`"),
    ],
)
def test_course_test_finds_a_fault_and_its_line(tfsh, old, new, words):
    text = TEXT.replace(old, new)
    Path("faulty.md").write_text(text)
    status, shown = tfsh("course", "test", "faulty.md")
    assert status == 1
    assert words in " ".join(shown.split())
    assert "1 lesson, 3 tasks, 1 failed\n" in shown
    line = text.split("\n")[int(re.search(r"faulty.md:(\d+)", shown)[1]) - 1]
    assert new in line or line == "## Repair {#repair}"


@pytest.mark.parametrize("arguments", [("learn", "nowhere"), ("learn", "."), ("course", "test", "nowhere")])
def test_a_path_with_no_course_is_an_error(tfsh, arguments):
    status, shown = tfsh(*arguments)
    assert status == 1
    assert "error[no-such-file]" in shown
