"""Reading lessons and courses."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.reader import check_syntax, parse_lesson, read_lesson

SAMPLE = Path(__file__).parent / "samples" / "format_v1.md"
TEXT = SAMPLE.read_text()


def test_format_1_is_read_whole():
    lesson = read_lesson(SAMPLE)
    twice, repair, predict = lesson.tasks
    assert (lesson.id, lesson.title) == ("format_v1", "Every part of format 1")
    assert [(task.id, task.points) for task in lesson.tasks] == [("twice", 3), ("repair", 1), ("predict", 1)]
    assert [code.text for code in twice.setup] == ["x = placeholder f32[?]\n", "factor = 2\n"]
    assert "factor" not in twice.prose
    assert "# a comment" in twice.prose
    assert twice.hints == ("A nudge.", "Nearly the answer.")
    assert twice.explanation == "SECRET explanation."
    assert [each.reply for each in twice.mistakes] == ["A constant will not do.", ""]
    assert (len(twice.checks), len(twice.also_right), len(predict.checks)) == (2, 1, 1)
    assert repair.lead == "## An interlude\n\nBetween the tasks."
    assert TEXT.split("\n")[repair.starter[0].line - 1] == "w = var 1.0"
    assert lesson.closing.endswith("Closing prose.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    file = tmp_path / "07-saved.md"
    file.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    lesson = read_lesson(file)
    assert lesson.id == "saved"
    assert [task.prose for task in lesson.tasks] == [task.prose for task in read_lesson(SAMPLE).tasks]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("<!-- tfsh lesson, format 1 -->", "", "", "does not say"),
        ("format 1 -->", "format 3 -->", "<!-- tfsh lesson, format 3 -->", "format 3"),
        ("points=3", "points=2.5", "## Twice {#twice points=2.5}", "need format 2"),
        ("# Every part", "Every part", "Every part of format 1", "before the lesson's title"),
        ("## An interlude", "# Again", "# Again", "second"),
        ("{#repair}", "{#twice}", "## Repair {#twice}", "two tasks"),
        (" {#repair}", "", "## Repair", "then its id"),
        ("points=3", "points=many", "## Twice {#twice points=many}", "then its id"),
        ("### Also right", "### Answer", "### Answer", "no part called"),
        ("### Also right", "## Also right", "## Also right", "three `#`"),
        ("### Also right", "### solution", "### solution", "one solution"),
        ("```tfsh starter", "```tfsh begin", "```tfsh begin", "no role"),
        ("factor = 2\n```", "factor = 2", "```tfsh setup hidden", "never closed"),
        ("myself -->", "myself", "<!-- SECRET note to myself", "never closed"),
        ("Closing prose.\n", "~~~\nleft open", "~~~", "never closed"),
        ("```tfsh when", "```tfsh", "### Wrong", "when to give"),
        ("A constant will not do.", "", "### Wrong", "no reply"),
        ("```tfsh\ninit", "```tfsh setup\ninit", "```tfsh setup", "cannot stand under"),
        ("```tfsh\ninit", "```python\ninit", "### Solution", "has no code"),
        ("### Solution\n\n```tfsh\ninit\n```", "", "## Repair {#repair}", "no solution"),
        ("given.w, 1)", "given.w 1)", "expect.value(given.w 1)", ""),
    ],
)
def test_a_mistake_is_reported_with_its_line(workspace, old, new, line, words):
    text = TEXT.replace(old, new, 1)
    with pytest.raises(TfshError) as caught:
        check_syntax(parse_lesson(text, SAMPLE), workspace.commands)
    assert words in caught.value.message
    assert text.split("\n")[caught.value.span.line - 1] == line
    assert caught.value.span.source.name == str(SAMPLE)


def test_format_2_is_read_whole_and_proved(tfsh):
    sample = SAMPLE.with_name("format_v2.md")
    scale, why = read_lesson(sample).tasks
    assert (scale.points, [each.points for each in scale.credits], len(scale.hidden_checks)) == (2.5, [1, 0.5], 1)
    assert (why.points, why.is_written, why.checks) == (1.5, True, ())
    assert tfsh("course", "test", str(sample))[0] == 0
    assert tfsh("course", "build", str(sample), "out")[0] == 0
    assert "SECRET" not in Path("out", sample.name).read_text()
    assert "Your teacher will mark it" in tfsh("learn", "out", typed='skip\nanswer = "So."\ncheck\n')[1]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("points=2.5", "points=1", "give 1.5 points"),
        ("points=2.5", "points=2.5 written", "has no check"),
        ("student.twice, [given.x], lambda x: 2 * x", "given.x, [given.x], lambda x: x", "when nothing is done"),
    ],
)
def test_points_that_do_not_add_up_are_reported(tfsh, old, new, words):
    Path("lesson.md").write_text(SAMPLE.with_name("format_v2.md").read_text().replace(old, new))
    status, shown = tfsh("course", "test", "lesson.md")
    assert (status, words in shown) == (1, True)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 9999), st.integers(0, 9999))
def test_a_task_with_no_points_of_its_own_is_worth_its_checks(first, second):
    text = SAMPLE.with_name("format_v2.md").read_text().replace(" points=2.5", "")
    text = text.replace("Hidden check {points=0.5}", f"hidden check {{ points={second / 100} }}")
    task = parse_lesson(text.replace("{points=1}", f"{{points={first / 100:.2f}}}"), SAMPLE).tasks[0]
    assert [each.points for each in task.credits] == [first / 100, second / 100]
    assert task.points == (first + second) / 100


def test_a_no_break_space_in_a_heading_or_a_fence_is_a_space():
    typed = TEXT.replace("## ", "##\xa0").replace("tfsh setup", "tfsh\xa0setup").replace(" {#", "\xa0{#")
    assert parse_lesson(typed, SAMPLE) == parse_lesson(TEXT, SAMPLE)


def test_a_course_is_ordered_by_number_and_searched_by_name(tmp_path):
    for name in ("10-last.md", "2-first.md"):
        (tmp_path / name).write_text(TEXT)
    (tmp_path / "README.md").write_text("Not a lesson.")
    course = Course(tmp_path)
    assert [course.find(name).id for name in ("1", "02", "LAST", "fir")] == ["first", "last", "last", "first"]
    for name in ("3", "0", "every part"):
        with pytest.raises(TfshError, match="no one lesson"):
            course.find(name)
    (tmp_path / "3-first.md").write_text(TEXT)
    with pytest.raises(TfshError, match="both the lesson `first`"):
        Course(tmp_path)
