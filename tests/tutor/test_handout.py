"""`tfsh course build` hands out what the lessons need, and touches only what it put there."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.tutor.course.comments import uncommented
from tfsh.tutor.course.label import LABEL, read_label

SAMPLES = Path(__file__).parent / "samples"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def lesson(prose="", setup="", check="student.y", solution="y = 1", more=""):
    return (
        f"<!-- tfsh lesson, format 1 -->\n# One\n## T {{#t}}\n```tfsh setup\n{setup}\n```\n{prose}\n\n"
        f"### Check\n```tfsh\n{check}\n```\n### Solution\n```tfsh\n{solution}\n```\n{more}"
    )


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def test_only_what_the_lessons_need_is_handed_out(tfsh):
    needed = ["d/day1.csv", "d/day2.csv", "rain.csv", "a b.png", "lib/tools.tfs", "lib/t.csv", "week2.csv", "ph.csv"]
    stray = ["grades.csv", "d/grades.csv", "ain.csv", "solution.tfs", "Solutions/a.csv", "test.csv", "key.csv", "Keep"]
    write({f"c/{name}": "1\n" for name in [*needed, *stray, "README.md", "noted.csv", "rain.csv~"]})
    text = lesson(
        prose="Keep rain.csv. ![](a%20b.png) Write `solution.tfs` or `Solutions/a.csv`, from `weekN.csv`.\n"
        '- Then `np.save("mine.npy", y)`. <!-- noted.csv -->',
        setup='days = [load("d/" + "day" + str(i) + ".csv") for i in [1, 2]]\nsource "lib/tools.tfs"',
        check='load("p" + "h.csv"); load("mine.npy")',
        solution='y = load("key.csv") + load("week2.csv"); np.save("mine.npy", y)',
        more='### Hidden check\n```tfsh\nload("test.csv")\n```\n',
    )
    write({"c/1.md": text, "c/lib/tools.tfs": 'def f() { return load("t.csv") }'})
    np.save("c/mine.npy", 2)
    status, shown = tfsh("course", "build", "c", "out")
    assert (status, files_in("out")) == (0, {"1.md", *needed})
    assert all(f"wrote {Path('out', name)}\n" in shown for name in needed)
    assert all(name in shown.partition("left out")[2] for name in stray)


def test_it_does_not_matter_which_function_reads_or_writes_a_file(tfsh):
    text = lesson(
        prose="Write `guesses.csv`.",
        setup='rows = open("wee" + "k.txt").read()',
        solution='y = 1; np.savetxt("guesses.csv", [7])',
    )
    write({"c/1.md": text, "c/week.txt": "1\n", "c/guesses.csv": "7\n"})
    tfsh("course", "build", "c", "out")
    assert files_in("out") == {"1.md", "week.txt"}


def test_a_named_folder_goes_whole_but_for_its_secrets(tfsh):
    write({f"c/data/{name}": "1" for name in ("a.csv", "more/b.csv", "test.csv", "solution.csv")})
    write({"c/1.md": lesson("Pick from `data/`.", more='### Hidden check\n```tfsh\nload("data/test.csv")\n```\n')})
    tfsh("course", "build", "c", "out")
    assert files_in("out") == {"1.md", "data/a.csv", "data/more/b.csv"}


def test_a_link_hands_out_nothing_that_its_target_would_not(tfsh):
    write({"c/1.md": lesson("a.csv, b.csv, c.csv"), "secret.csv": "1", "c/solutions/b.csv": "1", "c/d/c.csv": "1"})
    for name, target in {"a.csv": "../secret.csv", "b.csv": "solutions/b.csv", "c.csv": "d/c.csv"}.items():
        Path("c", name).symlink_to(target)
    tfsh("course", "build", "c", "out")
    assert files_in("out") == {"1.md", "c.csv"}


def test_replies_are_handed_out_only_if_no_check_is_hidden(tfsh):
    wrong = "### Wrong\n```tfsh when\nstudent.y == 41\n```\nOne too few.\n"
    write({"c/1-a.md": lesson(more=wrong), "c/2-b.md": lesson(more=f"{wrong}### Hidden check\n```tfsh\n42\n```\n")})
    tfsh("course", "build", "c", "out")
    assert "One too few" in Path("out/1-a.md").read_text()
    assert not any(words in Path("out/2-b.md").read_text() for words in ("One too few", "41", "42"))


@pytest.mark.parametrize(
    "prose",
    [
        "- open\n  <!-- SECRET -->\n- close",
        "1. open\n\n   <!-- SECRET\n\n   SECRET -->\n2. close",
        "- <!-- SECRET\n\nSECRET --> open\n- close",
        "> open <!-- SECRET `a` --> close",
        "open <!-- SECRET\n\nSECRET --> close",
        "- open `\n- <!-- SECRET --> ` close",
        "#### open <!-- SECRET -->\n<div><!-- SECRET -->close</div>",
        "open\n\n[//]: # (SECRET)\n\nclose",
        "<!-- SECRET --> SECRET\nopen `<!-- code -->`\n```\n<!-- code -->\n```\nclose",
        "open <!-- code\n\nclose <!-- SECRET -->",
    ],
)
def test_no_comment_is_shown_or_handed_out(tfsh, prose):
    write({"c/1.md": lesson(prose)})
    tfsh("course", "build", "c", "out")
    copy = Path("out/1.md").read_text()
    assert copy.count("<!-- code") == prose.count("<!-- code")
    for text in (copy, tfsh("learn", "c")[1]):
        assert "SECRET" not in text
        assert "open" in text


@given(st.lists(st.sampled_from(["<!--", "-->", "`", "```", "\n", "\n\n", "- ", "> ", "  ", "a", "\\"])).map("".join))
def test_taking_comments_out_keeps_each_lines_number_and_adds_nothing(text):
    rest, result = iter(text), uncommented(text)
    assert result.count("\n") == text.count("\n")
    assert all(character in rest for character in result)
    assert result == text or "-->" in text


def test_building_again_takes_back_only_its_own_unchanged_files(tfsh):
    write({"c/1.md": lesson("d/a.csv b.csv c.csv same.csv"), "out/README.md": "mine", "out/same.csv": "1"})
    write({f"c/{name}": "1" for name in ("d/a.csv", "b.csv", "c.csv", "same.csv", "README.md")})
    tfsh("course", "build", "c", "out")
    write({"c/1.md": lesson("c.csv"), "out/b.csv": "edited", "c/c.csv": "2"})
    shown = tfsh("course", "build", "c", "out")[1]
    assert f"took back {Path('out/d/a.csv')}" in shown
    assert "no part of the course: README.md, b.csv, same.csv" in shown
    assert files_in("out") == {"1.md", "README.md", "b.csv", "c.csv", "same.csv"}
    assert (Path("out/c.csv").read_text(), Path("out/README.md").read_text()) == ("2", "mine")
    assert not Path("out/d").exists()


def test_nothing_is_written_if_a_file_is_in_the_way(tfsh):
    write({"c/1.md": lesson("README.md"), "c/README.md": "ours", "out/README.md": "theirs"})
    status, shown = tfsh("course", "build", "c", "out")
    assert status == 1
    assert "file-in-the-way" in shown
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [("README.md", "theirs")]


def test_lessons_may_be_built_one_by_one(tfsh):
    write({"c/1-a.md": lesson("a.csv"), "c/2-b.md": lesson("b.csv"), "c/a.csv": "1", "c/b.csv": "1"})
    tfsh("course", "build", "c/1-a.md", "out")
    tfsh("course", "build", "c/2-b.md", "out")
    write({"c/2-b.md": lesson()})
    tfsh("course", "build", "c/2-b.md", "out")
    assert files_in("out") == {"1-a.md", "a.csv", "2-b.md"}


def test_a_copy_with_no_list_gives_back_the_courses_stray_files(tfsh):
    write({"c/2-a.md": lesson(), "c/grades.csv": "1", "out/grades.csv": "1", "out/mine.txt": "1"})
    write({"out/1-a.md": lesson().replace("format 1", "format 1, for students")})
    assert tfsh("course", "build", "c", "out")[0] == 0
    assert files_in("out") == {"2-a.md", "mine.txt"}


def test_a_list_of_format_1_is_read_and_reaches_nothing_outside(tfsh):
    write({"c/1.md": lesson(), "out/old.csv": "1\n", "outside.csv": "1\n"})
    shutil.copy(SAMPLES / "label_v1.json", Path("out", LABEL))
    shutil.copy(SAMPLES / "label_v1.json", Path("c", LABEL))
    facts = json.loads(Path("out", LABEL).read_text())
    facts["built"] |= dict.fromkeys(["../outside.csv", str(Path("outside.csv").absolute())], facts["built"]["old.csv"])
    Path("out", LABEL).write_text(json.dumps(facts))
    assert tfsh("course", "build", "c", "out")[0] == 0
    assert files_in("out") == {"1.md"}
    assert Path("outside.csv").exists()
    assert read_label(Path("out")).id == "0123456789abcdef0123456789abcdef"


def test_each_new_course_has_its_own_progress_which_its_editions_share(tfsh):
    for folder in ("a", "b"):
        tfsh("course", "new", folder)
    tfsh("course", "build", "a", "first")
    tfsh("learn", "first", typed="millimetres = inches * 25.4\ncheck\n")
    tfsh("course", "build", "a", "second")
    assert "1 of 3" in tfsh("learn", "second")[1].partition("Task")[0]
    assert "0 of 3" in tfsh("learn", "b")[1]
    assert "another course" in tfsh("course", "build", "b", "first")[1]
