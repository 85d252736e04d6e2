"""The readers of the schools' zips and sheets."""

import contextlib
import csv
import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.tutor.course.lesson import Task
from tfsh.tutor.grading.cells import number_in
from tfsh.tutor.grading.intake import finding
from tfsh.tutor.grading.intake.identities import MOODLE, SchoolIdentity, uploads
from tfsh.tutor.grading.intake.submissions import Submission, read_submissions
from tfsh.tutor.grading.results.marks import Marks
from tfsh.tutor.grading.schools.rosters import parse_roster

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
ids = st.integers(1, 10**9).map(str)
file_names = st.lists(st.sampled_from(["_", "7", "a.tfs", "é", " ", "_LATE_", "_1_assignsubmission_file_"]), min_size=1)
texts = st.text('aé1 ,;\t"\r\n=', max_size=6)


def packed(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def found_in(folder, data):
    (folder / "in.zip").write_bytes(data)
    return finding.find_files([folder / "in.zip"], Path("course"))


def damaged(data, changes):
    data = bytearray(data)
    for at, byte in changes:
        data[at % len(data)] = byte
    return bytes(data)


damage = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1, max_size=3)


@quick
@given(st.text("abé", min_size=1), st.booleans(), ids, file_names.map("".join))
def test_no_name_of_a_file_changes_whose_it_is(name, is_late, id, file):
    (canvas,) = uploads([f"{name}{'_LATE' * is_late}_{id}_5_{file}"])
    assert (canvas.owner.id, canvas.is_late, canvas.file) == (id, is_late, file)
    for end in ("/", "_/", "_"):
        (moodle,) = uploads([f"{name} B_{id}_assignsubmission_file{end}{file}"])
        assert (moodle.owner[:3], moodle.file) == ((MOODLE, id, f"{name} B"), file)


def test_anonymous_and_shared_work_and_names_that_only_look_like_canvas():
    names = ["LATE_anon_12345_7_a.tfs", "ann_1_8_team.tfs", "bo_2_8_team.tfs"]
    assert [(each.owner.id, each.is_late) for each in uploads(names)] == [
        ("anon_12345", True),
        ("1", False),
        ("2", False),
    ]
    assert uploads(["week_2_1_ann.tfs", "week_2_1_bo.tfs"]) == [None, None]


def test_each_task_comes_from_the_newest_file_that_has_it(tmp_path):
    files = {"a_1_10_new.tfs": "# task: p\n2", "a_1_9_old.tfs": "# task: p\n1\n# task: q\n1", "a_1_11_notes.txt": "hi"}
    (one,) = read_submissions(found_in(tmp_path, packed(files)), ["l/p", "l/q"], ["l/p", "l/q"])
    assert [steps[0].text.strip() for steps in one.work.values()] == ["2", "1"]
    assert one.note == "3 files; graded: old.tfs, new.tfs"


@pytest.mark.parametrize("name", ["../a.tfs", "/a.tfs", "b/../../a.tfs", "..\\a.tfs", "C:\\a.tfs"])
def test_a_path_that_leaves_the_zip_is_refused(tmp_path, name):
    with pytest.raises(TfshError, match="leaves it"):
        found_in(tmp_path, packed({name: "1"}))


@pytest.mark.parametrize(("limit", "value"), [("MOST_ENTRIES", 1), ("LARGEST_ARCHIVE_BYTES", 5000)])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(finding, limit, value)
    with pytest.raises(TfshError, match="the limit is"):
        found_in(tmp_path, packed({"a.tfs": "1" * 9000, "b.tfs": "1"}))


@quick
@given(changes=damage)
def test_a_damaged_zip_is_refused_or_gives_no_other_text(tmp_path_factory, changes):
    data = damaged(packed({"a_1_2_é.tfs": "guess = 3"}), changes)
    with contextlib.suppress(TfshError):
        assert all(each.fault or each.data == b"guess = 3" for each in found_in(tmp_path_factory.getbasetemp(), data))


@quick
@given(
    st.lists(st.tuples(texts, texts), min_size=1, max_size=3),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_filling_changes_one_cell_and_no_other_byte(people, separator, encoding, quoting):
    def saved(grade):
        text = io.StringIO()
        rows = [[name, id, section, grade if id == 1 else "", name] for id, (name, section) in enumerate(people, 1)]
        header = ["Student", "ID", "Section", "Week (1)", "Notes"]
        csv.writer(text, delimiter=separator, quoting=quoting).writerows([header, *rows])
        return text.getvalue().encode(encoding)

    roster = parse_roster(saved(""), "book.csv", None)
    assert [seat.owner.name for seat in roster.seats] == [name.strip() for name, _ in people]
    assert roster.sheet.changed(roster.column, {roster.seats[0].row.number: "2.5"}) == saved("2.5")


WORKSHEET = (
    b"Identifier,Full name,Status,Group,Grade,Maximum grade\n"
    b"Participant 1,Ann,Submitted - 2 hours late,Red: A,,4.00\nParticipant 2,Bo,,Blue,,4.00\n"
    b"Participant 3,Cy,,Red: A,,4.00\n"
)


def test_a_gradebook_that_went_through_a_spreadsheet():
    text = "Week 3\nStudent;ID;Section;Week (1)\nPoints\xa0Possible;;;10,00\nAnn;11,0\n"
    roster = parse_roster(text.encode("cp1252"), "book.csv", None)
    assert (roster.maximum, [seat.owner.id for seat in roster.seats]) == ("10,00", ["11"])
    assert roster.sheet.changed(roster.column, {4: "2,5"}).endswith(b"Ann;11,0;;2,5\n")


def test_a_teams_id_is_not_taken_for_a_students():
    roster = parse_roster(WORKSHEET, "book.csv", None)
    seats = roster.seats_of([SchoolIdentity(MOODLE, "2", "Red A")])["2"]
    assert [(seat.owner.name, seat.is_late) for seat in seats] == [("Ann", True), ("Cy", False)]


@quick
@given(changes=damage)
def test_a_damaged_sheet_is_read_or_refused(tmp_path_factory, changes):
    with contextlib.suppress(TfshError):
        data = damaged(WORKSHEET, changes)
        assert parse_roster(data, "book.csv", None).sheet.changed(0, {}) == data
    path = tmp_path_factory.getbasetemp() / "marks.csv"
    path.write_bytes(damaged(b"tfsh marks format 1\nstudent,task,points\nann,p,1.5\nann,adjust,-1\n", changes))
    with contextlib.suppress(TfshError):
        marks = Marks(path, {"l/p": Task("p", "", 2, *[()] * 12)}, [Submission("ann", "ann.tfs", {})])
        assert len(marks.doubts) <= 2


@quick
@given(st.integers(-(10**7), 10**7), st.sampled_from(".,"))
def test_points_are_read_with_either_decimal_mark(hundredths, mark):
    assert number_in(f"{hundredths / 100:.2f}".replace(".", mark)) == hundredths / 100
    assert [number_in(each) for each in ("1,000", "1,000.00", "1.000,50", "", "1e3")] == [
        None,
        1000,
        1000.5,
        None,
        None,
    ]
