"""Reads a lesson from its Markdown file. docs/teaching.md describes the format."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from pathlib import Path

from tfsh.catalog import Command
from tfsh.errors import Source
from tfsh.lang.reading import read_file, unix_lines
from tfsh.lang.syntax.parser import parse
from tfsh.lang.syntax.transcripts import without_prompts
from tfsh.tutor.course import hidden
from tfsh.tutor.course.comments import uncommented
from tfsh.tutor.course.lesson import FORMAT, Code, Lesson, Mistake, Task, bad_lesson
from tfsh.tutor.course.outline import Section, outline
from tfsh.tutor.course.points import read_heading, take_points

FIRST_LINE = f"<!-- tfsh lesson, format {FORMAT} -->"
STUDENTS_FIRST_LINE = "<!-- tfsh lesson, format {}, for students -->"

_MARK = re.compile(r"<!--\s*tfsh lesson, format ([0-9]{1,9})(, for students)?\s*-->\s*")
# Markdown takes a heading with a no-break space for prose, which would put a hidden check among the open ones.
_MARKUP_LINE = re.compile(r"^(#|```).*", re.MULTILINE)
_PARTS = ("Hint", "Check", "Hidden check", "Solution", "Also right", "Wrong")
_SECRET_PARTS = ("Hidden check", "Solution", "Also right")


def read_lesson(path: Path) -> Lesson:
    return parse_lesson(lesson_text(path), path)


def lesson_text(path: Path) -> str:
    return unix_lines(read_file(path, str(path)))


def lesson_id(path: Path) -> str:
    """The number in front of a file's name only orders the course, so progress survives a renumbering."""
    return re.sub(r"^[0-9]+[-_. ]+(?=.)", "", path.stem)


def lesson_source(text: str, path: Path) -> Source:
    """The text without the teacher's comments."""
    return Source(uncommented(_MARKUP_LINE.sub(lambda line: line[0].replace("\xa0", " "), text)), str(path))


@functools.lru_cache(maxsize=64)  # Each workspace reads the whole course, and a lesson never changes.
def parse_lesson(text: str, path: Path) -> Lesson:
    source = lesson_source(text, path)
    format, for_students = _first_line(source)
    opening, *sections = _titled(source, outline(source))
    opening.allow("setup", "setup hidden")
    shared = opening.code("setup", "setup hidden")
    tasks: list[Task] = []
    secrets = set(range(1, opening.heading.start))
    prose = [opening.prose()]
    for section, parts in _grouped(sections):
        if not parts and "{#" not in section.title:
            section.allow()
            prose.append(f"## {section.title}\n\n{section.prose()}")
            continue
        task = _task(section, parts, "\n\n".join(prose).strip(), shared, format)
        if any(task.id == other.id for other in tasks):
            raise section.error(f"two tasks have the id `{task.id}`", "give this one an id of its own")
        if not for_students:
            _check_complete(section, task)
        tasks.append(hidden.marked(task, text))
        secrets.update(line for part in parts for line in _secret_lines(part, task.has_hidden_check))
        prose = []
    if not tasks:
        raise opening.error("this lesson has no task", "start one with a heading such as `## Add them {#add}`")
    name, closing, shares = lesson_id(path), "\n\n".join(prose), bool(opening.code("setup"))
    return Lesson(name, opening.title, path, tuple(tasks), closing, shares, for_students, frozenset(secrets), format)


def check_syntax(lesson: Lesson, commands: Mapping[str, Command]) -> None:
    """Raise the first syntax error. Starters and wrong answers are allowed theirs."""
    for task in lesson.tasks:
        for code in (*task.setup, *task.checks, task.solution, *task.also_right, *(m.when for m in task.mistakes)):
            if code:
                parse(Source(without_prompts(code.text), code.file, code.line), commands)


def _first_line(source: Source) -> tuple[int, bool]:
    """The format, and whether this is a students' copy."""
    mark = _MARK.fullmatch(source.text.partition("\n")[0])
    if not mark:
        advice = f"make this its first line: {FIRST_LINE}"
        raise bad_lesson(source, 1, "this file does not say that it is a lesson", advice)
    if not 1 <= int(mark[1]) <= FORMAT:
        message = f"this lesson is in format {mark[1]}, and this tfsh reads up to format {FORMAT}"
        raise bad_lesson(source, 1, message, "install a newer tfsh")
    return int(mark[1]), bool(mark[2])


def _titled(source: Source, sections: list[Section]) -> list[Section]:
    if not sections or sections[0].level != 1 or not sections[0].title:
        line = sections[0].heading.start + 1 if sections else 1
        raise bad_lesson(source, line, "this lesson has no title", "begin with `# A title`")
    return sections


def _grouped(sections: list[Section]) -> list[tuple[Section, list[Section]]]:
    groups: list[tuple[Section, list[Section]]] = []
    for section in sections:
        take_points(section)
        if section.level == 1:
            raise section.error("a lesson has one title, and this is a second", "use `##`, or start another file")
        if section.level == 2 and section.title.capitalize() in _PARTS:
            advice = f"write `### {section.title}`; under `##` it would be prose that every student sees"
            raise section.error(f"`{section.title}` is a part of a task, and takes three `#`", advice)
        if section.level == 2:
            groups.append((section, []))
        elif not groups:
            raise section.error("this part belongs to no task", "put a task above it: `## Add them {#add}`")
        elif section.title.capitalize() not in _PARTS:
            advice = f"the parts are {', '.join(_PARTS)}; a heading of your own takes `####`"
            raise section.error(f"a task has no part called `{section.title}`", advice)
        else:
            section.title = section.title.capitalize()
            section.allow(*(["when"] if section.title == "Wrong" else []))
            groups[-1][1].append(section)
    return groups


def _task(section: Section, parts: list[Section], lead: str, shared_setup: tuple[Code, ...], format: int) -> Task:
    heading = read_heading(section, parts, format)
    section.allow("setup", "setup hidden", "starter")
    of = {title: [part for part in parts if part.title == title] for title in _PARTS}
    if len(of["Solution"]) > 1:
        raise of["Solution"][1].error("a task has one solution", "call this one `### Also right`")
    for hint in of["Hint"]:
        if not hint.prose():
            raise hint.error("this hint is empty", "write it, or remove the heading")
    solution = _code_of(of["Solution"][0])[0] if of["Solution"] else None
    prose, after_starter = section.prose_around_starter()
    return Task(
        id=heading.id,
        title=heading.title,
        points=heading.points,
        line=section.heading.start + 1,
        lead=lead,
        prose=prose,
        after_starter=after_starter,
        setup=shared_setup + section.code("setup", "setup hidden"),
        starter=section.code("starter"),
        hints=tuple(part.prose() for part in of["Hint"]),
        checks=tuple(code for part in of["Check"] + of["Hidden check"] for code in _code_of(part)),
        solution=solution,
        explanation=of["Solution"][0].prose(without=(solution,)) if solution else "",
        also_right=tuple(code for part in of["Also right"] for code in _code_of(part)),
        mistakes=tuple(mistake for part in of["Wrong"] for mistake in _mistakes(part)),
        has_hidden_check=bool(of["Hidden check"]),
        looks_at=hidden.words_in(code for part in of["Check"] + of["Hidden check"] for code in _code_of(part)),
        hidden_checks=tuple(code for part in of["Hidden check"] for code in _code_of(part)),
        credits=heading.credits,
        is_written=heading.is_written,
    )


def _code_of(part: Section) -> tuple[Code, ...]:
    if not part.code(""):
        raise part.error(f"`{part.title}` has no code", "add a block that opens with ```tfsh")
    return part.code("")


def _mistakes(part: Section) -> list[Mistake]:
    examples, whens = part.code(""), part.code("when")
    reply = part.prose(without=examples)
    if len(whens) > 1:
        raise part.error("a wrong answer has one `when` block", "start another `### Wrong` for the second")
    if reply and not whens:
        advice = "add a ```tfsh when block: a check that holds if the student has made this mistake"
        raise part.error("nothing says when to give this reply", advice)
    if whens and not reply:
        raise part.error("this wrong answer has a `when` block and no reply", "write the reply as prose under it")
    if not whens:
        return [Mistake(example, None, "") for example in _code_of(part)]
    return [Mistake(example, whens[0], reply) for example in examples or (None,)]


def _check_complete(section: Section, task: Task) -> None:
    for title, found in (("Check", task.checks or task.is_written), ("Solution", task.solution)):
        if not found:
            raise section.error(
                f"the task `{task.id}` has no {title.lower()}", f"add `### {title}` and a block of tfsh"
            )


def _secret_lines(part: Section, has_hidden_check: bool) -> list[int]:
    """Replies and their `when` blocks would tell what a hidden check rejects, and often what it wants."""
    if part.title in _SECRET_PARTS or (part.title == "Wrong" and (has_hidden_check or not part.code("when"))):
        return list(part.lines)
    return [line for block in part.blocks if part.title == "Wrong" and not block.role for line in block.lines]
