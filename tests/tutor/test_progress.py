"""Progress belongs to a lesson wherever it lies, to all of the student's shells, and to nobody else."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.label import LABEL, CourseLabel, read_label
from tfsh.tutor.guide.progress import Progress, joined

SAMPLES = Path(__file__).parent / "samples"
LESSON = (
    "<!-- tfsh lesson, format 1, for students -->\n# {title}\n## {task} {{#t}}\n{prose}\n"
    "### Check\n```tfsh\n{check}\n```\n{more}"
)
FIRST = {"title": "Sums", "task": "Add", "prose": "Add them.", "check": "student.y", "more": ""}
OTHER = {"title": "Loops", "task": "Count", "prose": "Count to ten.", "check": "student.n"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_course(folder, id="", name="01-intro.md", **changes):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, name).write_text(LESSON.format(**FIRST | changes))
    if id:
        Path(folder, LABEL).write_bytes(CourseLabel(id, {}, {}).encoded())
    return folder


class Visit:
    """One shell, on the first task of a course."""

    def __init__(self, path):
        self.course = Course(Path(path))
        self.progress = Progress(self.course, lambda diagnostic: pytest.fail(diagnostic.message))
        self.at = self.course.lessons[0], self.course.lessons[0].tasks[0]
        self.typed = self.progress.resume(*self.at)

    def type(self, *statements):
        for statement in statements:
            self.typed.append(statement)
            self.progress.save(*self.at, self.typed, passed=False)
        return self


def test_two_shells_keep_each_others_drafts():
    Visit(write_course("c")).type("base = 0")
    one, other = Visit("c"), Visit("c")
    one.type("x = 1")
    other.type("x = 2", "z = x")
    one.progress.work(*one.at)
    one.type("y = x")
    assert Visit("c").type("done = 1").typed == ["base = 0", "x = 2", "z = x", "x = 1", "y = x", "done = 1"]
    assert len(list(one.progress.folder.glob("*/t.draft*"))) == 1


def test_a_restart_clears_only_what_that_shell_has_seen():
    Visit(write_course("c")).type("old = 0")
    one = Visit("c")
    one.progress.save(*one.at, [], passed=False)
    other = Visit("c").type("theirs = 1")
    one.progress.save(*one.at, [], passed=False)
    assert Visit("c").typed == other.typed == ["theirs = 1"]


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=5), max_size=4))
def test_every_draft_is_in_the_joined_one_in_its_order(drafts):
    for draft in drafts:
        rest = iter(joined(drafts))
        assert all(statement in rest for statement in draft)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"name": "07-intro.md"},
        {"task": "Add up", "prose": "Add the two."},
        {"check": "student.y.shape"},
        {"title": "Sums, second edition", "more": "## New {#new}\nMore."},
    ],
    ids=str,
)
def test_progress_follows_a_course_to_another_folder_and_edition(changes):
    Visit(write_course("first")).type("y = 1")
    assert Visit(write_course("second", **changes)).type("y = 2").typed == ["y = 1", "y = 2"]
    assert Visit("first").typed == ["y = 1", "y = 2"]


def test_an_id_holds_through_any_rewriting_and_tells_twins_apart():
    Visit(write_course("first", id="a")).type("y = 1")
    assert Visit(write_course("rewritten", id="a", **OTHER)).typed == ["y = 1"]
    assert Visit(write_course("twin", id="b")).typed == []


@pytest.mark.parametrize(("folder", "changes"), [("b", OTHER), ("a", OTHER), ("b", {"prose": "No.", "check": "1"})])
def test_another_course_with_the_same_names_has_its_own_progress(folder, changes):
    Visit(write_course("a")).type("y = 1")
    os.rename("a", "moved")
    assert Visit(write_course(folder, **changes)).type("n = 2").typed == ["n = 2"]
    assert Visit("moved").typed == ["y = 1"]
    assert Visit(folder).typed == ["n = 2"]


def test_the_lesson_last_opened_survives_a_move():
    visit = Visit(write_course(write_course("c"), name="02-more.md"))
    for lesson in visit.course.lessons:
        visit.progress.save_place(lesson, lesson.tasks[0])
    os.rename("c", "moved")
    assert Visit("moved").progress.place() == "more"


@pytest.mark.parametrize("sample", ["progress_v1", "progress_v1_described"])
def test_stored_progress_opens_whole_and_then_survives_a_move(sample):
    Path("c").mkdir()
    shutil.copy(SAMPLES / "format_v1.md", "c")
    shutil.copytree(SAMPLES / sample, Visit("c").progress.folder)
    for folder, onward in (("c", "moved"), ("moved", "again")):
        visit = Visit(folder)
        progress, (lesson, twice) = visit.progress, visit.at
        assert progress.passed(lesson, twice)
        assert [progress.work(lesson, task) for task in lesson.tasks] == [
            ["y = x * 2"],
            ["init", "run assign(w, 5.0)"],
            [],
        ]
        assert progress.place(lesson) == "repair"
        os.rename(folder, onward)


@pytest.mark.skipif(os.name == "nt", reason="a user's data folder is private there")
def test_progress_is_private_and_older_progress_becomes_so():
    root = Visit(write_course("c")).type("y = 1").progress.folder.parent
    everything = [root, *root.rglob("*")]
    assert {path.stat().st_mode & 0o077 for path in everything} == {0}
    for path in everything:
        path.chmod(0o755)
    Visit("c")
    assert {path.stat().st_mode & 0o077 for path in everything} == {0}


JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["t", "code"]), inner),
    max_leaves=4,
)


@given(st.fixed_dictionaries({"format": st.integers(0, 2), "id": JSON, "built": JSON, "needs": st.just({}) | JSON}))
def test_any_label_is_read_or_refused(facts):
    Path(LABEL).write_text(json.dumps(facts))
    try:
        label = read_label(Path())
    except TfshError as error:
        label = error.name
    assert label in ("bad-file", (facts["id"], facts["built"], facts["needs"]))


@given(JSON)
def test_no_description_hides_the_progress_of_a_course_with_an_id(tasks):
    visit = Visit(write_course("c", id="a")).type("y = 1")
    about = visit.progress.folder / "lesson-intro" / "about.json"
    about.write_text(json.dumps({"format": 1, "course": "a", "tasks": tasks}))
    assert Visit("c").typed == visit.typed
