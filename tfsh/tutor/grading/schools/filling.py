"""`--fill`: finds each submission's row in the school's gradebook, and writes its total there."""

from __future__ import annotations

from collections.abc import Sequence

from tfsh.errors import warning
from tfsh.graph.wording import counted, first_few
from tfsh.output import Output
from tfsh.tutor.course.points import tidy
from tfsh.tutor.grading.cells import number_in
from tfsh.tutor.grading.gradebook import Gradebook
from tfsh.tutor.grading.intake.submissions import Submission
from tfsh.tutor.grading.schools.rosters import Roster, Seat

_NAMED = 5


class Filling:
    def __init__(self, roster: Roster, submissions: Sequence[Submission]) -> None:
        """Only the system's ids count, since anybody can write any name into a file."""
        self._roster = roster
        owners = [each.owner for each in submissions if each.owner and each.owner.system == roster.system]
        seats = roster.seats_of(owners)
        if not any(seats.values()):
            advice = f"give the zip that {roster.system} made for this class; anonymous work in Canvas has no ids"
            raise roster.sheet.error("has none of the students whose work this is", advice)
        self._seats = [
            seats[each.key] if each.owner and each.owner.system == roster.system else [] for each in submissions
        ]
        self.submissions = list(map(_seated, submissions, self._seats))  # and then one for each missing student
        taken = {seat.row.number for seats in self._seats for seat in seats}
        for seat in (seat for seat in roster.seats if seat.row.number not in taken):
            self.submissions.append(Submission(seat.owner.name, "", {}, note="missing", owner=seat.owner))
            self._seats.append([seat])

    def filled(self, book: Gradebook, output: Output) -> bytes:
        """The book has a grade for each of `submissions`, in their order."""
        sheet, _, _, column, spelled = self._roster
        maximum = number_in(spelled) or book.out_of
        scale = maximum / book.out_of if book.out_of else 1
        changes: dict[int, str] = {}
        left: dict[str, list[str]] = {}
        replaced = 0
        for grade, seats in zip(book.grades, self._seats, strict=True):
            for seat in seats:
                old, points = seat.row.text(column), tidy(grade.total * scale)
                if why := (
                    "excused" * (old.casefold() in ("ex", "excused"))
                    or "missing" * (not grade.has_total)
                    or "a written answer is not marked yet" * bool(grade.waiting)
                ):
                    left.setdefault(why, []).append(seat.owner.name)
                elif number_in(old) != points:
                    changes[seat.row.number] = str(points).replace(".", "," if "," in spelled[-3:] else ".")
                    replaced += old not in ("", "-")
        title = sheet.header.text(column)
        output.log(f"{title!r}: {counted(len(changes), 'cell')} changed{f'; {replaced} had a grade' * bool(replaced)}")
        if scale != 1:
            output.log(f"the totals are scaled from {book.out_of} points to the column's {tidy(maximum)}")
        for why, names in left.items():
            output.log(f"left as it was, {why}: {_some(names)}")
        if strangers := [each.student for each, seats in zip(self.submissions, self._seats, strict=True) if not seats]:
            message = f'"{sheet.name}" has no row for {_some(strangers)}'
            output.report(warning("bad-file", message, help="download it again, or enter those grades yourself"))
        return sheet.changed(column, changes)


def _seated(submission: Submission, seats: Sequence[Seat]) -> Submission:
    if not seats:
        return submission.noting("not in the gradebook")
    is_own = len(seats) == 1 and seats[0].owner.id == submission.key
    return submission._replace(
        student=seats[0].owner.name if is_own else submission.student,
        is_late=submission.is_late or any(seat.is_late for seat in seats),
    )


def _some(names: Sequence[str]) -> str:
    return first_few([repr(name[:60]) for name in names], _NAMED)
