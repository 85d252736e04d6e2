"""Turns N and 10 N hand-ins of the built-in course, in each system's zip, into a filled gradebook and feedback.

python benchmarks/classroom.py [N] [--lesson NAME]... [--system canvas|moodle] [--own SHARE]

It checks every grade, and that ten times the hand-ins take at most 11 times the time. Answers are drawn from the
lessons' right and wrong ones. Equal work is replayed once, so `--own` says what share of the answers is made unlike
any other; `--own 1` is the worst case.
"""

import argparse
import contextlib
import csv
import io
import multiprocessing.forkserver
import os
import random
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tfsh.cli import main
from tfsh.tutor.course.folder import Course
from tfsh.tutor.grading.handin import chosen_lessons, handin_text, task_key

BAR = 11
SYSTEMS = {
    "canvas": (
        "student{id}_{id}_9{id}_handin.tfs",
        "Student,ID,Section,Week (7)\n    Points Possible,,,{out_of:.2f}\n",
        "Student {id},{id},A,\n",
    ),
    "moodle": (
        "Student {id}_{id}_assignsubmission_file/handin.tfs",
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade)\n",
        "Participant {id},Student {id},Submitted for grading,,{out_of:.2f},-\n",
    ),
}


def answers(tasks, student, own):
    """A student's work, and the points that it should earn."""
    chance, work, points = random.Random(student), {}, 0
    for key, task in tasks.items():
        wrong = [mistake.example for mistake in task.mistakes if mistake.example and not task.credits]
        is_right = not wrong or chance.random() < 0.7
        text = chance.choice([task.solution, *task.also_right] if is_right else wrong).text
        work[key] = [f"# by {student}\n{text}" if chance.random() < own else text]
        points += task.points * is_right
    return work, points


def write_class(system, students, tasks, own):
    """Gives the grades to expect, in the gradebook's order."""
    entry, header, row = SYSTEMS[system]
    out_of, ids, expected = sum(task.points for task in tasks.values()), range(1000, 1000 + students), []
    marks = ["tfsh marks format 1\nstudent,task,points\n"]
    with zipfile.ZipFile("submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for id in ids:
            work, points = answers(tasks, id, own)
            archive.writestr(entry.format(id=id), handin_text(f"s{id}", work))
            expected.append(round(points, 2))
            for key in (key for key, task in tasks.items() if task.is_written):
                is_right = any(
                    work[key][0].endswith(each.text) for each in (tasks[key].solution, *tasks[key].also_right)
                )
                marks.append(f"{id},{key},{tasks[key].points * is_right}\n")
    Path("marks.csv").write_text("".join(marks))
    Path("book.csv").write_text(header.format(out_of=out_of) + "".join(row.format(id=id, out_of=out_of) for id in ids))
    return expected


def trial(system, students, lessons, own):
    """Gives the seconds by the clock, those of the processor, and the number of faults."""
    chosen = chosen_lessons(Course(), lessons)
    tasks = {task_key(lesson, task): task for lesson in chosen for task in lesson.tasks}
    words = ["grade", "built-in", "submissions.zip", *(f"--lesson={name}" for name in lessons), "--marks=marks.csv"]
    words += ["--fill=book.csv", "--output=filled.csv", "--feedback=feedback.zip", "--report=report.html"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        expected = write_class(system, students, tasks, own)
        start, worked = time.perf_counter(), sum(os.times()[:4])
        with contextlib.redirect_stdout(io.StringIO()):
            if main(words):
                sys.exit("the grading failed")
        seconds = time.perf_counter() - start
        multiprocessing.forkserver._forkserver._stop()  # Its children's time is counted only once it has ended.
        got = [row[3] for row in csv.reader(Path("filled.csv").read_text().splitlines())][-students:]
        with zipfile.ZipFile("feedback.zip") as pages:
            faults = abs(students - len(pages.namelist()))
    faults += sum(not cell or float(cell) != want for cell, want in zip(got, expected, strict=True))
    return seconds, sum(os.times()[:4]) - worked, faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("students", nargs="?", type=int, default=20, metavar="N")
    parser.add_argument("--lesson", action="append", default=[])
    parser.add_argument("--system", action="append", choices=SYSTEMS)
    parser.add_argument("--own", type=float, default=0.05, metavar="SHARE")
    options, is_well = parser.parse_args(), True
    for system in options.system or SYSTEMS:
        times = []
        for students in (options.students, 10 * options.students):
            seconds, work, faults = trial(system, students, options.lesson, options.own)
            facts = (
                f"{seconds:.1f} s, {work:.1f} s of processor time, {work / seconds:.1f} of {os.cpu_count()} cores busy"
            )
            print(f"{system}, {students} hand-ins: {facts}, {faults} wrong", flush=True)
            times.append(seconds)
            is_well &= not faults
        print(f"{system}: ten times the hand-ins take {times[1] / times[0]:.1f} times the time; the bar is {BAR}")
        is_well &= times[1] <= BAR * times[0]
    sys.exit(not is_well)
