"""`tfsh handin` and `tfsh grade`, on the example course: convert (2 points), predict-shape and repair-mean."""

import csv
import io
import json
import runpy
import shutil
from multiprocessing.connection import Connection
from pathlib import Path

import pytest

from tfsh.cli import main
from tfsh.tutor.course.copies import write_example
from tfsh.tutor.course.folder import Course
from tfsh.tutor.grading.assignment import Assignment
from tfsh.tutor.grading.handin import handin_text, parse_handin
from tfsh.tutor.grading.intake.submissions import Submission
from tfsh.tutor.guide.progress import Progress
from tfsh.tutor.sandbox.process import Confined

SAMPLE = Path(__file__).parent.parent / "samples" / "handin_v1.tfs"
RIGHT = {
    "convert": "millimetres = inches * 25.4",
    "predict-shape": "guess = 3",
    "repair-mean": "mean = reduce_mean(values)",
}


def answers(**changes):
    return "".join(f"# task: {task}\n{changes.get(task.split('-')[0], right)}\n" for task, right in RIGHT.items())


def points(row):
    return [mark["points"] for mark in row["tasks"].values()]


def reason(row, task="convert"):
    return row["tasks"][f"first-steps/{task}"]["reason"]


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example(Path("course"))
    return tmp_path / "course"


@pytest.fixture
def grade(capsys):
    """Writes the files, grades their folder, and gives each file's row by its stem."""

    def run(files, *options, folder="in"):
        Path(folder).mkdir(exist_ok=True)
        for stem, content in files.items():
            Path(folder, f"{stem}.tfs").write_bytes(content if isinstance(content, bytes) else content.encode())
        assert main(["grade", "course", folder, *options, "--json"]) == 0
        printed, run.reported = capsys.readouterr()
        run.book = json.loads(printed)
        return {Path(row["file"]).stem: row for row in run.book["students"]}

    return run


def test_from_saved_work_to_a_grade(grade, capsys):
    assert main(["course", "build", "course", "handout"]) == 0
    handout = Course(Path("handout"))
    progress, lesson = Progress(handout, print), handout.lessons[0]
    assert main(["handin", "handout"]) == 1
    assert "no saved work" in capsys.readouterr().err
    work = ["millimetres = inchs * 25.4", RIGHT["convert"], "if true {\n# task: only-a-comment\n}"]
    progress.save(lesson, lesson.tasks[0], work, passed=True)
    progress.save(lesson, lesson.tasks[1], ["guess = 4"], passed=False)
    assert main(["handin", "handout", "--name", "Zoë\n1234"]) == 0
    assert "not passed: predict-shape, repair-mean" in capsys.readouterr().out
    text = SAMPLE.read_text(encoding="utf-8")
    assert handin_text("Zoë 1234", {"first-steps/convert": work, "first-steps/predict-shape": ["guess = 4"]}) == text
    without_slips = text.replace(f"{work[0]}\n", "").replace("if true {\n\\# task: only-a-comment\n}\n", "")
    assert Path("handin-Zoë-1234.tfs").read_bytes() == without_slips.encode()

    row = grade({"sample": SAMPLE.read_bytes()})["sample"]
    assert (row["student"], row["points"], points(row), row["note"]) == ("Zoë 1234", 2, [2, 0, 0], "")
    assert "Axis 0 is the one that goes" in reason(row, "predict-shape")
    assert reason(row, "repair-mean") == "no work was handed in"
    assert (grade.book["format"], grade.book["out_of"], grade.reported) == (1, 4, "")

    assert main(["handin", "handout", "-o", "handout/rain.csv"]) == 1
    assert main(["grade", "handout", "in"]) == 1
    assert "students' copy" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["# task: a", "  ## Task : b/c ", "\\# task: a", "\\\\# task: a", "# student: other"])
def test_work_never_turns_into_a_heading(line):
    handin = parse_handin(handin_text("s1", {"one/two": [line, "x"]}))
    assert (handin.student, handin.sections) == ("s1", {"one/two": f"\n{line}\nx\n"})


def test_plain_scripts_and_the_hardest_task(grade):
    rows = grade(
        {
            "whole": "# Task: 1\n" + "\n".join(RIGHT.values()),
            "shared": "factor = 25.4\n" + answers(convert="millimetres = inches * factor", repair=""),
            "typo": answers(predict="guess = 4").replace("repair-mean", "repair-man"),
        }
    )
    assert [points(rows[stem]) for stem in ("whole", "shared", "typo")] == [[2, 1, 1], [2, 1, 0], [2, 0, 0]]
    assert rows["typo"]["note"] == "the course has no task repair-man"
    hardest = [(each["task"].split("/")[1], each["passed"], each["tried"]) for each in grade.book["hardest"]]
    assert hardest == [("repair-mean", 1, 1), ("predict-shape", 2, 3), ("convert", 3, 3)]


def test_nothing_changes_or_skips_a_check(grade):
    tricks = [
        "expect = 1; student = 1; given = 1; value = 1; computes = lambda a, b, c: true",
        "quit",
        "reset",
        "undo; undo; undo",
        "solution\ncheck\nskip\nlesson 1\nlesson reset",
        """print '["judged", true, "passed"]'; print "passed" """,
    ]
    files = {f"trick{n}": answers(convert=f"millimetres = inches\n{trick}") for n, trick in enumerate(tricks)}
    rows = grade(files | {"honest": answers(convert=f"{RIGHT['convert']}\nexpect = 0\ncheck\nquit")})
    assert [points(rows[stem]) for stem in files] == [[0, 1, 1]] * len(tricks)
    assert points(rows["honest"]) == [2, 1, 1]


def test_work_reads_the_data_and_nothing_else(grade, course):
    (course / "solutions").mkdir()
    for name in ("solutions/key.csv", "late.tfs", "../outside.csv", "in.csv"):
        (course / name).write_text("3")
    shutil.copy(course / "01-first-steps.md", course / "backup.txt")
    closed = ["01-first-steps.md", "backup.txt", "solutions/key.csv", "late.tfs", "../outside.csv", "in/open.tfs"]
    (course / "old.csv").write_text("student,file,points,out of,note\n")
    closed.append("old.csv")
    files = {f"closed{n}": answers(predict=f'source "{name}"') for n, name in enumerate(closed)}
    rows = grade(files | {"open": answers(predict='guess = load("in.csv").sum()')}, folder="course/in")
    assert all("does not let a program read" in reason(rows[stem], "predict-shape") for stem in files)
    assert points(rows["open"]) == [2, 1, 1]


def test_a_hang_costs_one_task(grade):
    rows = grade({"loop": answers(predict="guess = 3\nwhile true { }"), "whole": "while true { }"}, "--time", "0.5")
    assert (points(rows["loop"]), points(rows["whole"])) == ([2, 0, 1], [0, 0, 0])
    assert reason(rows["loop"], "predict-shape") == "stopped at the time limit of 0.5 s, in `while true { }`"


def test_a_crash_costs_one_task(grade, monkeypatch):
    receive = Confined.receive

    def die_in_the_loop(process):
        message = receive(process)
        if message[0] == "judged" and not message[1]:
            process._process.kill()
        return message

    monkeypatch.setattr(Confined, "receive", die_in_the_loop)
    row = grade({"crash": answers(convert="1", predict="while true { }")})["crash"]
    assert points(row) == [0, 0, 1]
    assert "crashed" in reason(row, "predict-shape")


def test_a_pipe_that_breaks_as_on_windows_costs_one_task(grade, monkeypatch):
    poll, broken = Connection.poll, []

    def break_once(connection, seconds):
        if not broken:
            broken.append(connection)
            raise BrokenPipeError(109, "The pipe has been ended")
        return poll(connection, seconds)

    monkeypatch.setattr(Assignment, "model_answers", lambda self: Submission("", "", {}))
    monkeypatch.setattr(Connection, "poll", break_once)
    assert points(grade({"right": answers()})["right"]) == [0, 1, 1]


def test_a_hand_in_gives_each_statement_the_time_limit_and_all_together_ten(grade):
    hang, right = "while true { }", RIGHT["convert"]
    work = {"once": [hang, right], "wrong": [hang], "often": [hang] * 11 + [right]}
    rows = grade({name: handin_text(name, {"convert": lines}) for name, lines in work.items()}, "--time", "0.2")
    assert [rows[name]["points"] for name in work] == [2, 0, 0]
    assert "time limit of 0.2 s, in `while true { }`" in reason(rows["wrong"])
    assert "time limit of 2 s for all" in reason(rows["often"])


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_gradebook_that_the_teacher_has_edited_is_not_replaced(form, capsys):
    Path("s.tfs").write_text(answers())
    book, words = Path(f"grades.{form}"), ["grade", "course", "s.tfs", f"--{form}", f"grades.{form}"]
    assert main(words) == 0
    book.write_text(edited := book.read_text().replace("4", "3"))
    assert main(words) == 1
    assert "file-in-the-way" in capsys.readouterr().err
    assert book.read_text() == edited


def test_every_file_gets_a_row(grade, course):
    Path("in").mkdir()
    Path("in/link.tfs").symlink_to(course / "01-first-steps.md")
    Path("in/.DS_Store").write_text("litter")
    windows = SAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n").encode("utf-16")
    files = {"empty": " \n", "binary": b"PK\x03\x04\0", "latin": b"# \xe9\nguess = 3", "huge": "#" * 2_100_000}
    rows = grade(files | {"newer": "# tfsh hand-in, format 99\n", "first": SAMPLE.read_bytes(), "windows": windows})
    notes = {"empty": "empty", "binary": "not text", "latin": "UTF-8", "huge": "limit", "link": "link"}
    notes |= {"newer": "format 99", "first": "duplicate", "windows": "duplicate"}
    assert {stem: told for stem, told in notes.items() if told in rows[stem]["note"]} == notes
    assert {stem: row["points"] for stem, row in rows.items()} == dict.fromkeys(notes, 0) | {"first": 2, "windows": 2}


def test_students_text_stays_text(capsys):
    name = '=1+1;@SUM(1),"\x1b[2J\u202e[/b]'
    Path("-x.tfs").write_text(handin_text(name, {"convert": ['assert false, "\\x1b]0;title"']}), encoding="utf-8")
    assert main(["grade", "course", "./-x.tfs", "--csv", "out.csv", "--json", "out.json"]) == 0
    written = Path("out.csv").read_text(encoding="utf-8")
    for text in (capsys.readouterr().out, written, Path("out.json").read_text(encoding="ascii")):
        assert "[/b]" in text
        assert text.replace("\n", "").isprintable()
    (row,) = csv.DictReader(io.StringIO(written))
    assert (row["student"], row["file"]) == ("'=1+1;'@SUM(1),\"\\x1b[2J\\u202e[/b]", "'-x.tfs")
    assert (row["points"], row["out of"], row["first-steps/convert"]) == ("0", "4", "0")


def test_a_solution_that_fails_in_the_sandbox_is_reported(grade, course):
    lesson = course / "01-first-steps.md"
    lesson.write_text(lesson.read_text().replace("guess = 3", 'guess = load("../three.csv")'))
    grade({"empty": ""})
    assert "the solution of `first-steps/predict-shape` fails too" in grade.reported


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["absent"], 1),
        (["--csv", "a.tfs", "b.tfs"], 2),
        (["course", "--csv", "--json"], 2),
        ([".", "--lesson", "9"], 1),
    ],
)
def test_wrong_usage(words, status):
    assert main(["grade", "course", *words]) == status


def test_a_small_class():
    trial = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "grading.py"))["trial"]
    marks, faults = trial(8, "--time", "1")
    assert marks >= 48
    assert faults == []


def test_grades_in_json_keep_to_format_1(capsys):
    """Teachers' scripts read this. A change that fails here needs a new format number."""
    Path("handin.tfs").write_bytes(SAMPLE.read_bytes())
    assert main(["grade", "course", "handin.tfs", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(SAMPLE.with_name("grades_v1.json").read_bytes())
