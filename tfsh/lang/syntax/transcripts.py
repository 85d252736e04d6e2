"""A copy of a session, from a book or a terminal, as the program that was typed in it."""

from __future__ import annotations

import re
from collections.abc import Callable

PROMPT, CONTINUATION = "tfsh> ", "  ... "

_PROMPT = r"[^\S\n]*(tfsh>|>>>(?!\S)|In \[[ \d]*\]:)[^\S\n]?"
_CONTINUATION = r"\s*(?:\.\.\.|…):?(?:\s|$)"
_PRINTS_NOTHING = r"\s*(?:$|#|(?:import|from|def)\s|[\w\s,]+[-+*/]?=(?!=))"
_STRING_OR_COMMENT = r"""(\"{3}|'{3})(?:\\.|[^\\])*?(?:\1|(\\?$))|"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|#.*"""


def without_prompts(text: str, note: Callable[[str], None] = lambda text: None) -> str:
    """Each line keeps its number. What Python printed in answer to a line becomes a comment."""
    if not re.search(f"(?m)^{_PROMPT}", text):
        return text
    lines, answers = text.split("\n"), []
    state, margin, may_print, quote = "plain", 0, False, ""
    for index, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        if not quote and (prompt := re.match(_PROMPT, line)):
            state, margin, line = "typed", depth, line[prompt.end() :]
            may_print = prompt[1] != "tfsh>" and not re.match(_PRINTS_NOTHING, line)
        elif state == "typed" and (prompt := re.match(_CONTINUATION, line)):
            line = line[prompt.end() :]
        elif not line.strip():
            state = "gap" if state in ("answer", "gap") else "plain"
        elif state == "answer" or (state == "gap" and depth > margin):  # An array of rank 3 has empty lines.
            state = "answer"
        else:
            is_answer = state == "typed" and may_print and not quote and depth <= margin and line[depth] not in "#)]}"
            state = "answer" if is_answer else "plain"
        if state == "answer":
            answers.append(index + 1)
            line = f"# {line}"
        lines[index], quote = line, _open_quote(quote + line)
    if answers:
        which = f"line {answers[0]}" + (f" and {len(answers) - 1} more" if answers[1:] else "")
        note(f"note: what follows a prompt's line with no prompt of its own is output, and was left out ({which})")
    return "\n".join(lines)


def _open_quote(line: str) -> str:
    """The quotes of a long string that goes on in the next line."""
    return next((found[1] for found in re.finditer(_STRING_OR_COMMENT, line) if found[2] is not None), "")
