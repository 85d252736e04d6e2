"""Grades 200 submissions to the first lesson, a few of them unruly, and checks every mark.

python benchmarks/grading.py [STUDENTS]
"""

import contextlib
import io
import json
import multiprocessing.forkserver
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from tfsh.cli import main
from tfsh.tutor.course.folder import Course
from tfsh.tutor.grading.handin import handin_text, task_key

# Each takes the place of one task's answer, and also comes as a plain script. The text is what its reason must say.
UNRULY = {
    "while true { }": "time limit",
    "big = np.ones([100000, 100000])": "of memory",
    "c = = a + b": "SyntaxError",
    'np.save("{outside}", [1])': "does not let a program write",
}


def write_class(folder, students):
    """Gives, for each file's stem, what each task's reason must contain; None stands for any failure."""
    lesson, chance, expected = Course().lessons[0], random.Random(0), {}
    keys = [task_key(lesson, task) for task in lesson.tasks]
    unruly = [(line.replace("{outside}", f"{folder.as_posix()}/written.npy"), told) for line, told in UNRULY.items()]
    for number, (line, told) in enumerate(unruly):
        (folder / f"plain{number}.tfs").write_text(line, encoding="utf-8")
        expected[f"plain{number}"] = dict.fromkeys(keys) | {keys[0]: told}
    for number in range(students - len(unruly)):
        work, reasons = {}, {}
        for key, task in zip(keys, lesson.tasks, strict=True):
            wrong = [mistake.example for mistake in task.mistakes if mistake.example]
            is_right = not wrong or chance.random() < 0.7
            work[key] = [chance.choice([task.solution, *task.also_right] if is_right else wrong).text]
            reasons[key] = "passed" if is_right else None
        if number < len(unruly):
            work[keys[0]], reasons[keys[0]] = [unruly[number][0]], unruly[number][1]
        (folder / f"s{number:03}.tfs").write_text(handin_text(f"s{number:03}", work), encoding="utf-8")
        expected[f"s{number:03}"] = reasons
    return expected


def trial(students, *options):
    """Gives the number of marks, and those that are wrong."""
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()) as printed:
        expected = write_class(Path(name), students)
        main(["grade", "built-in", name, "--lesson", "1", *options, "--json"])
        faults = ["a file was written"] if len(os.listdir(name)) != students else []
    graded = {row["student"]: row["tasks"] for row in json.loads(printed.getvalue())["students"]}
    for student, reasons in expected.items():
        for key, told in reasons.items():
            mark = graded[student][key]
            if mark["passed"] != (told == "passed") or (told or "") not in mark["reason"]:
                faults.append(f"{student}, {key}: {mark['reason']}")
    return sum(map(len, expected.values())), faults


if __name__ == "__main__":
    students, start = int(sys.argv[1]) if sys.argv[1:] else 200, time.perf_counter()
    marks, faults = trial(students)
    seconds = time.perf_counter() - start
    multiprocessing.forkserver._forkserver._stop()  # Its children's time is counted only once it has ended.
    print(*faults, f"{students} submissions, {marks} marks, {len(faults)} wrong", sep="\n")
    print(f"{seconds:.1f} s by the clock, {sum(os.times()[:4]):.1f} s of processor time, {os.cpu_count()} cores")
    sys.exit(bool(faults))
