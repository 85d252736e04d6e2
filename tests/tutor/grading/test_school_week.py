"""From a school's zip to its gradebook, feedback and a report, on the sample of format 2: scale (2.5) and why (1.5)."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from tfsh.tutor.grading.handin import handin_text

SAMPLES = Path(__file__).parent.parent / "samples"
RIGHT = ["twice = x * 2", "thrice = x * 3"]
PARTLY = ["twice = x * 2", "thrice = x * 4  # </pre><script>alert(1)</script>"]
CANVAS = (
    '\ufeffStudent,ID,Section,Quiz (5),Graphs (7),Final Score\r\n    Points Possible,,,9.00,4.00,(read only)\r\n'
    '"Aho, Ann",11,A,1.0,{},\r\n"Bell, Bo",12,A,,"{}",\r\n"Cruz, Cy",13,A,,EX,\r\n"Dow, Di",14,"A",2,{},'
)  # fmt: skip


def handin(name, scale, answer=None):
    return handin_text(name, {"scale": scale} | ({"why": [f'answer = "{answer}"']} if answer else {}))


def pack(files, name="in.zip"):
    with zipfile.ZipFile(name, "w") as archive:
        for entry, text in files.items():
            archive.writestr(entry, text)


@pytest.fixture(autouse=True)
def course(tfsh):
    Path("course").mkdir()
    shutil.copy(SAMPLES / "format_v2.md", "course")


def test_a_week_in_canvas(tfsh):
    files = {
        "ahoann_11_901_old.tfs": handin("Bo", PARTLY),
        "ahoann_11_1002_new.tfs": handin("Bo", RIGHT, "<b>Later.</b>"),
        "bellbo_LATE_12_903_h.tfs": handin("=Bo", PARTLY),
        "cruzcy_13_text.html": "<p>twice = x * 2</p>",
    }
    pack(files)
    Path("book.csv").write_bytes(CANVAS.format("", "", "").encode())
    words = ["grade", "course", "in.zip", "--fill", "book.csv", "--column", "graphs", "--output", "out.csv"]
    words += ["--marks", "marks.csv", "--feedback", "pages", "--report", "report.html", "--json", "out.json"]
    status, shown = tfsh(*words)
    assert (status, "3 submissions, 1 late; 1 missing" in shown, "1 written answer to mark" in shown) == (0, True, True)
    assert Path("out.csv").read_bytes() == CANVAS.format("", "1", "").encode()
    asked = (SAMPLES / "marks_v1.csv").read_text().replace("1,1.5,Say what a run does.", ",1.5,").splitlines()[:3]
    assert Path("marks.csv").read_text(encoding="utf-8-sig").splitlines() == asked

    page, report = Path("pages/feedback-Bell-Bo-12.html").read_text(), Path("report.html").read_text()
    assert ("SECRET" in page, "a hidden check did not pass" in page, "SECRET check" in report) == (False, True, True)
    for soup in (BeautifulSoup(each, "html.parser") for each in (page, report)):
        assert PARTLY[1] in soup.get_text()
        assert not soup.select('script, [src], [href]:not([href^="#"])')

    shutil.copy(SAMPLES / "marks_v1.csv", "marks.csv")
    assert tfsh(*words)[0] == 0
    assert Path("out.csv").read_bytes() == CANVAS.format("3.5", "1.5", "3").encode()
    assert Path("marks.csv").read_bytes() == (SAMPLES / "marks_v1.csv").read_bytes()
    assert "Say what a run does." in Path("pages/feedback-Aho-Ann-11.html").read_text()
    assert json.loads(Path("out.json").read_text()) == json.loads((SAMPLES / "grades_v2.json").read_text())

    pack(files | {"ahoann_11_1003_newer.tfs": handin("Bo", RIGHT, "=Other")})
    assert "1 written answer to mark" in tfsh(*words)[1]
    assert Path("marks.csv").read_bytes().startswith((SAMPLES / "marks_v1.csv").read_bytes())
    assert ",'=Other," in Path("marks.csv").read_text()

    for edited in ("out.csv", "report.html", "pages/feedback-Bell-Bo-12.html"):
        Path(edited).write_text("mine")
        assert "file-in-the-way" in tfsh(*words)[1]
        assert Path(edited).read_text() == "mine"
        Path(edited).unlink()


def test_a_week_in_moodle_in_german(tfsh):
    folders = ["Zoë O'Neil_31_assignsubmission_file", "Bo Bell_32_assignsubmission_file_"]
    inner = "Zoë O'Neil_31_assignsubmission_file/z.tfs"
    pack({f"{folders[0]}/a.tfs": handin("x", RIGHT), f"{folders[1]}/{inner}": handin("Zoë O'Neil", PARTLY)})
    sheet = 'ID,Name,Status,Bewertung,Bestwertung,Geändert\nTeilnehmer/in31,Zoë O\'Neil,,{},"10,00",-\n'
    sheet += 'Teilnehmer/in32,Bo Bell,,{},"10,00",-\n'
    Path("book.csv").write_text(sheet.format("", ""), encoding="utf-8")
    status, shown = tfsh("grade", "course", "in.zip", "--fill=book.csv", "--output=out.csv", "--feedback=back.zip")
    assert (status, "scaled from 4 points to the column's 10" in shown) == (0, True)
    assert Path("out.csv").read_text(encoding="utf-8") == sheet.format('"6,25"', '"2,5"')
    with zipfile.ZipFile("back.zip") as back:
        assert sorted(back.namelist()) == sorted(f"{folder}/feedback.html" for folder in folders)


@pytest.mark.parametrize(
    ("words", "status", "told"),
    [
        (["--fill=book.csv"], 2, "go together"),
        (["--fill=book.csv", "--output=out.csv"], 1, "'Quiz (5)', 'Graphs (7)'"),
        (["--fill=book.csv", "--output=out.csv", "--column=Final Score"], 1, "no column called"),
        (["--fill=book.csv", "--output=out.csv", "--column=Quiz"], 1, "none of the students"),
        (["--fill=book.csv", "--output=book.csv"], 1, "both as"),
        (["--marks=book.csv"], 1, "lacks the columns"),
    ],
)
def test_a_slip_is_refused_before_grading(tfsh, words, status, told):
    pack({"other_99_1_h.tfs": "1"})
    Path("book.csv").write_text(CANVAS, encoding="utf-8")
    ended, shown = tfsh("grade", "course", "in.zip", *words)
    assert (ended, told in " ".join(shown.split())) == (status, True)


@pytest.mark.parametrize(
    "rows", ["1,scale,3", "1,scale,-1", "1,scale,nan", "1,scal,1", "1,scale,1\n1,scale,2", '1,"scale,1']
)
def test_marks_that_make_no_sense_are_refused(tfsh, rows):
    pack({"a_1_1_h.tfs": "1"})
    Path("marks.csv").write_text(f"tfsh marks format 1\nstudent,task,points\n{rows}\n")
    status, shown = tfsh("grade", "course", "in.zip", "--marks=marks.csv")
    assert (status, "bad-file" in shown) == (1, True)


@pytest.mark.skipif(not shutil.which("bash") or os.name != "posix", reason="the autograder is a script for bash")
def test_the_autograder_runs_in_gradescopes_folders(tfsh):
    Path("course/grades.csv").write_text("student,file,points,out of\n")
    assert tfsh("course", "gradescope", "course", "auto.zip")[0] == 0
    with zipfile.ZipFile("auto.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert [name for name in archive.namelist() if name.startswith("course/")] == ["course/format_v2.md"]
        archive.extractall("root/source", ["run_autograder", "course/format_v2.md"])
    shutil.copy("root/source/run_autograder", "root")
    # The package that is here stands in for its copy, which would have to be compiled first.
    Path("root/source/tfsh").symlink_to(Path(__file__).parents[3] / "tfsh")
    Path("root/submission").mkdir()
    empty = json.loads(tfsh("grade", "course", "root/submission", "--gradescope")[1])
    assert (empty["output"], [each["score"] for each in empty["tests"]]) == ("no file was handed in", [0, 0])
    Path("root/submission/h.tfs").write_text(handin("a", PARTLY, "So."))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "run_autograder"], cwd="root", env=os.environ | {"PATH": path}, check=True)
    text = Path("root/results/results.json").read_text()
    tests = [(each["score"], each["max_score"], each["visibility"]) for each in json.loads(text)["tests"]]
    assert (tests, "SECRET" in text) == ([(1, 2.5, "after_published"), (0, 0, "visible")], False)
