"""Takes a teacher's comments out of a lesson, wherever in its Markdown they stand."""

from __future__ import annotations

import bisect
import re

from markdown_it import MarkdownIt

# Escapes and code come first, since a comment's marks are plain text there.
_NEXT = re.compile(
    r"""(?P<text> \\[^\n] | (?P<ticks>`+)(?!`) .{1,1000}? (?<!`)(?P=ticks)(?!`) | `+ )
      | (?P<definition> ^\ {0,3} \[(?://|comment)\]: [^\n]* )
      | (?P<block> ^\ {0,3} <!-- )
      | <!--""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# A stray `<!--` in a sentence must not swallow the next comment or section.
_CLOSE = re.compile(r"-->|<!--|\n#{1,3} ")


def uncommented(text: str) -> str:
    """Each line keeps its number, and the first, which gives the format, stays. So does a comment never closed."""
    if not re.search(r"<!--|\]:", text.partition("\n")[2]):
        return text
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    fences = {starts[t.map[0]]: starts[t.map[1]] for t in tokens if t.type == "fence" and t.map}
    block_ends = sorted({starts[line] for t in tokens if t.map for line in t.map} | {len(text)})
    kept, done, at = [], 0, starts[1]
    while at < len(text):
        if at in fences:
            at = fences[at]
            continue
        # A backquote pairs only with one in its own block.
        limit = block_ends[bisect.bisect(block_ends, at)]
        found = _NEXT.search(text, at, limit)
        at = found.end() if found else limit
        if found and not found["text"] and (end := _end_of_comment(text, found)):
            kept += [text[done : found.start()], "\n" * text.count("\n", found.start(), end)]
            done = at = end
    return "".join(kept) + text[done:]


def _end_of_comment(text: str, opening: re.Match[str]) -> int | None:
    if opening["definition"]:
        return opening.end()
    if opening["block"]:  # In Markdown it takes the rest of its last line with it.
        close = text.find("-->", opening.end() - 2)
        return None if close < 0 else len(text) if (end := text.find("\n", close)) < 0 else end
    mark = _CLOSE.search(text, opening.end() - 2)
    return mark.end() if mark and mark[0] == "-->" else None
