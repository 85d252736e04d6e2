"""The gradebook that Canvas or Moodle gave: who is in the class, and which cell takes each student's grade."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.tutor.grading.cells import SheetRow, Spreadsheet, number_in, sheet_data
from tfsh.tutor.grading.intake.identities import CANVAS, MOODLE, SchoolIdentity

_ADVICE = "give Canvas's exported gradebook or Moodle's grading worksheet, as CSV"
_ASSIGNMENT = re.compile(r"(?s)(.*\S)\s*\([0-9]+\)")
_PARTICIPANT = re.compile(r"([^\W\d][^\d,;\t]*?)\s*([0-9]{1,20})")  # The word is translated.


class Seat(NamedTuple):
    row: SheetRow
    owner: SchoolIdentity
    is_late: bool = False


class Roster(NamedTuple):
    sheet: Spreadsheet
    system: str
    seats: list[Seat]
    column: int
    maximum: str  # as the file spells it

    def seats_of(self, owners: Sequence[SchoolIdentity]) -> dict[str, list[Seat]]:
        """By each owner's id. Moodle names a team's folder as it does a student's, but with the team's name and id."""
        by_id = {seat.owner.id: seat for seat in self.seats}
        teams: dict[str, list[Seat]] = {}
        for seat in self.seats if self.system == MOODLE else ():
            for text in {_letters(text) for text in seat.row.texts[2 : self.column]}:
                teams.setdefault(text, []).append(seat)
        are_students = any(
            _letters(by_id[each.id].owner.name) == _letters(each.name) for each in owners if each.id in by_id
        )
        if not are_students and any(_letters(each.name) in teams for each in owners if _letters(each.name)):
            return {each.id: teams.get(_letters(each.name), []) for each in owners}
        return {each.id: [by_id[each.id]] if each.id in by_id else [] for each in owners}


def read_roster(path: Path, title: str | None) -> Roster:
    return parse_roster(sheet_data(path), str(path), title)


def parse_roster(data: bytes, name: str, title: str | None) -> Roster:
    sheet = Spreadsheet(data, name, _header, _ADVICE)
    roster = _of_canvas(sheet, title) if _is_canvas(sheet.header) else _of_moodle(sheet, title)
    first: dict[str, Seat] = {}
    for seat in roster.seats:
        if (other := first.setdefault(seat.owner.id, seat)) is not seat:
            raise sheet.error(f"has the same id as row {other.row.number}", "download it again", seat.row)
    if roster.maximum and number_in(roster.maximum) is None:
        fault = f"has {roster.maximum[:40]!r} for the column's maximum, which is no number of points"
        raise sheet.error(fault, "choose a column that is graded in points, with --column")
    return roster


def _is_canvas(row: SheetRow) -> bool:
    titles = [text.casefold() for text in row.texts]
    return "id" in titles and not {"student", "student name", "lastname"}.isdisjoint(titles)


def _header(rows: list[SheetRow]) -> int | None:
    for at, (row, below) in enumerate(zip(rows, [*rows[1:], None], strict=False)):
        is_moodle = {"identifier", "grade"} <= {text.casefold() for text in row.texts}
        is_translated = below and all(row.texts[:3]) and row.cells[2:] and _PARTICIPANT.fullmatch(below.text(0))
        if _is_canvas(row) or is_moodle or is_translated:
            return at
    return None


def _of_canvas(sheet: Spreadsheet, title: str | None) -> Roster:
    assignments = [at for at, text in enumerate(sheet.header.texts) if _ASSIGNMENT.fullmatch(text)]
    column = _chosen(sheet, title, assignments)
    id, names = sheet.column("id"), [sheet.column("student", "student name", "lastname"), sheet.column("firstname")]
    seats = [
        Seat(row, SchoolIdentity(CANVAS, found[1], ", ".join(filter(None, map(row.text, names)))))
        for row in sheet.rows
        if (found := re.fullmatch(r"([0-9]+)(?:[.,]0+)?", row.text(id)))
    ]
    # Of the rows that are no student's, that of the points possible is the one with numbers.
    maxima = (row.text(column) for row in sheet.rows if not row.text(id) and _has_maxima(row, column))
    return Roster(sheet, CANVAS, seats, column, next(maxima, ""))


def _has_maxima(row: SheetRow, column: int) -> bool:
    return "pointspossible" in _letters(row.text(0)) or number_in(row.text(column)) is not None


def _of_moodle(sheet: Spreadsheet, title: str | None) -> Roster:
    id = sheet.column("identifier") or 0
    rows = [(row, found[2]) for row in sheet.rows if (found := _PARTICIPANT.fullmatch(row.text(id)))]
    if not rows:
        raise sheet.error("has no row of a participant", _ADVICE)
    # In any language, the grade stands before the maximum, which is one number with decimals all the way down.
    columns = [{row.text(at) for row, _ in rows} for at in range(len(sheet.header.cells))]
    constant = [at for at, texts in enumerate(columns) if len(texts) == 1 and re.fullmatch(r"\d+[.,]\d+", min(texts))]
    likely = [at - 1 for at in constant if at > 1 and at + 1 not in constant]
    grade = sheet.column("grade")
    column = grade if grade is not None and not title else _chosen(sheet, title, likely, among_all=True)
    maximum = sheet.column("maximum grade", "scale") or (column + 1 if column + 1 in constant else None)
    name = sheet.column("full name") or (None if grade is not None or column < 3 else 1)
    status = sheet.column("status")
    seats = [
        Seat(row, SchoolIdentity(MOODLE, number, row.text(name) or row.text(id)), "late" in row.text(status).split())
        for row, number in rows
    ]
    return Roster(sheet, MOODLE, seats, column, next(filter(None, (row.text(maximum) for row, _ in rows)), ""))


def _chosen(sheet: Spreadsheet, title: str | None, likely: Sequence[int], among_all: bool = False) -> int:
    """The column with this title, with or without Canvas's number; with no title, the only likely one."""
    titles, found = sheet.header.texts, list(likely)
    if title:
        wanted = title.strip().casefold()
        found = [at for at in (range(len(titles)) if among_all else likely) if titles[at].casefold() == wanted]
        found = found or [at for at in likely if titles[at].rpartition("(")[0].strip().casefold() == wanted]
    if len(found) == 1:
        return found[0]
    fault = f"has {len(found) or 'no'} column{'s' * bool(found)} {f'called {title!r}' if title else 'for grades'}"
    if choices := ", ".join(repr(titles[at]) for at in (found or likely or range(len(titles) * among_all))[:30]):
        raise sheet.error(fault, f"choose one with --column: {choices}")
    raise sheet.error(fault, "make the assignment in Canvas, and then export the gradebook again")


def _letters(name: str) -> str:
    """Moodle takes the punctuation out of a folder's name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())
