"""Cuts a Markdown file at its headings, and finds the blocks of code that have a role in a lesson."""

from __future__ import annotations

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tfsh.errors import Source, TfshError
from tfsh.tutor.course.lesson import Code, bad_lesson

# The words that may follow ```tfsh, and the comment that heads such a block on the screen.
_CAPTIONS = {"": "", "setup": "set up for you", "setup hidden": "", "starter": "typed for you", "when": ""}


class Block:
    """A fenced block of tfsh, and the lines that it fills, counted from 0."""

    def __init__(self, role: str, code: Code, lines: range) -> None:
        self.role = role
        self.code = code
        self.lines = lines


class Section:
    """A heading of level 1, 2 or 3, and what stands under it up to the next."""

    def __init__(self, source: Source, level: int, title: str, heading: range) -> None:
        self.source = source
        self.level = level
        self.title = title
        self.heading = heading
        self.body = range(heading.stop, heading.stop)
        self.blocks: list[Block] = []
        self.points: float | None = None  # if it is a check with points of its own

    @property
    def lines(self) -> range:
        return range(self.heading.start, self.body.stop)

    def code(self, *roles: str) -> tuple[Code, ...]:
        return tuple(block.code for block in self.blocks if block.role in roles)

    def prose(self, without: tuple[Code | None, ...] = ()) -> str:
        """The Markdown that a student sees."""
        return "\n".join(self._shown(without).values()).strip()

    def prose_around_starter(self) -> tuple[str, str]:
        """The prose up to the end of the last starter, and the rest. The starter's output goes between them."""
        end = max((block.lines.stop for block in self.blocks if block.role == "starter"), default=self.body.stop)
        shown = self._shown(())
        before = "\n".join(line for number, line in shown.items() if number < end)
        after = "\n".join(line for number, line in shown.items() if number >= end)
        return before.strip(), after.strip()

    def _shown(self, without: tuple[Code | None, ...]) -> dict[int, str]:
        lines = self.source.text.split("\n")
        shown = {number: lines[number] for number in self.body}
        for block in self.blocks:
            first = block.lines.start
            if block.code in without or block.role in ("setup hidden", "when"):
                shown = {number: line for number, line in shown.items() if number not in block.lines}
            elif block.role:
                shown[first] = f"{lines[first].partition('tfsh')[0]}tfsh\n# {_CAPTIONS[block.role]}:"
        return shown

    def allow(self, *roles: str) -> None:
        for block in self.blocks:
            if block.role and block.role not in roles:
                place = "`### Wrong`" if block.role == "when" else "a task's own heading, before any `###`"
                message = f"a `tfsh {block.role}` block cannot stand under `{self.title}`"
                raise bad_lesson(self.source, block.lines.start + 1, message, f"move it under {place}")

    def error(self, message: str, help: str) -> TfshError:
        return bad_lesson(self.source, self.heading.start + 1, message, help)


def outline(source: Source) -> list[Section]:
    sections: list[Section] = []
    tokens = MarkdownIt("commonmark").disable("inline").parse(source.text.removesuffix("\n") + "\n")
    for index, token in enumerate(tokens):
        lines = range(*token.map or (0, 0))
        if token.type == "heading_open" and token.level == 0 and token.tag in ("h1", "h2", "h3"):
            sections.append(Section(source, int(token.tag[1]), tokens[index + 1].content.strip(), lines))
        elif token.type == "fence" and (block := _block(source, token, lines)) and sections:
            sections[-1].blocks.append(block)
        elif sections and token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            raise bad_lesson(source, lines.start + 1, "this comment is never closed", "end it with -->")
        elif not sections and token.type != "html_block":
            raise bad_lesson(source, lines.start + 1, "this stands before the lesson's title", "begin with `# A title`")
    ends = [*(section.heading.start for section in sections[1:]), source.text.count("\n") + 1]
    for section, end in zip(sections, ends, strict=False):
        section.body = range(section.heading.stop, end)
    return sections


def _block(source: Source, token: Token, lines: range) -> Block | None:
    line = lines.start + 1
    inside = token.content.splitlines()
    # Left open, a block would swallow the headings after it, and put a solution on the student's screen.
    if len(lines) < token.content.count("\n") + 2 or any(each.startswith(f"{token.markup}tfsh") for each in inside):
        raise bad_lesson(source, line, "this block of code is never closed", f"end it with a line of {token.markup}")
    language, _, role = " ".join(token.info.split()).partition(" ")
    if language != "tfsh":
        return None
    if role not in _CAPTIONS:
        roles = ", ".join(f"`{each}`" for each in _CAPTIONS if each)
        raise bad_lesson(source, line, f"a block of tfsh has no role `{role}`", f"the roles are {roles}")
    if token.level:
        if role:
            raise bad_lesson(source, line, f"a `{role}` block stands in a list or a quote", "move it to the margin")
        return None
    return Block(role, Code(token.content, source.name, line + 1), lines)
