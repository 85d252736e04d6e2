"""What Enter, Tab, a closing bracket and a paste do. All other keys are prompt_toolkit's own, as in Emacs."""

from __future__ import annotations

import functools
import itertools
import re

from prompt_toolkit.application import get_app
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from tfsh.api import Workspace
from tfsh.editing.indenting import INDENT, aligned, indent_after, margin_of
from tfsh.lang.reading import unix_lines
from tfsh.lang.syntax.layout import LaidOutTokens
from tfsh.lang.syntax.transcripts import without_prompts

_PASTED_TAB = "    "


def key_bindings(shell: Workspace) -> KeyBindings:
    keys = KeyBindings()
    bind = functools.partial(keys.add, filter=has_focus(DEFAULT_BUFFER))
    bind("enter")(lambda event: _enter(event, shell))
    bind("escape", "enter")(lambda event: event.current_buffer.validate_and_handle())
    bind("tab")(_tab)
    bind(Keys.BracketedPaste)(_paste)
    for closer in ")]}":
        bind(closer)(_close)
    keys.add(" ", filter=has_focus(DEFAULT_BUFFER) & _in_margin)(_space)
    keys.add("backspace", filter=has_focus(DEFAULT_BUFFER) & _in_margin)(_dedent)
    return keys


@Condition
def _in_margin() -> bool:
    document = get_app().current_buffer.document
    return document.cursor_position_row > 0 and document.current_line_before_cursor.isspace()


def _enter(event: KeyPressEvent, shell: Workspace) -> None:
    buffer = event.current_buffer
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.complete_state = None  # The choice stays in the line.
        return
    if buffer.document.is_cursor_at_the_end and (text := aligned(buffer.text)) != buffer.text:
        buffer.document = Document(text)
    document = buffer.document
    if "\n" in document.text_after_cursor.rstrip() or not shell.is_complete(buffer.text) or _paste_goes_on(event):
        is_pasted = bool(re.match(r"\s*\S", _waiting(event))) and _has_colon_block(buffer.text)
        buffer.insert_text("\n" + ("" if is_pasted else shell.indent_after(document.text_before_cursor)))
    else:
        if "\n" in buffer.text and not document.lines[-1].strip():
            buffer.text = buffer.text.rstrip()  # History keeps no empty last line.
        buffer.validate_and_handle()


def _waiting(event: KeyPressEvent) -> str:
    """A terminal that does not mark a paste sends it as keys, of which these are still to come."""
    return "".join(press.data for press in itertools.islice(event.key_processor.input_queue, 200))


def _has_colon_block(text: str) -> bool:
    return bool(LaidOutTokens(without_prompts(text), {}).open_blocks)


def _paste_goes_on(event: KeyPressEvent) -> bool:
    waiting = _waiting(event)
    is_indented = re.match(r"\s*?[ \t]\S", waiting) and _has_colon_block(event.current_buffer.text)
    return bool(is_indented or re.match(r"\s*(else|elif|catch|except)\b", waiting))


def _space(event: KeyPressEvent) -> None:
    """Whoever types the indentation, as at Python's prompt, gets that in place of the one offered."""
    buffer = event.current_buffer
    follows_enter = [press.key for press in event.previous_key_sequence] in ([Keys.Enter], [Keys.ControlJ])
    if follows_enter:
        buffer.delete_before_cursor(len(buffer.document.current_line_before_cursor))
    buffer.insert_text(" ")


def _dedent(event: KeyPressEvent) -> None:
    """Back to where an earlier line starts."""
    buffer = event.current_buffer
    document = buffer.document
    width = len(document.current_line_before_cursor)
    margins = (len(margin_of(line)) for line in document.lines[: document.cursor_position_row] if line.strip())
    buffer.delete_before_cursor(width - max((each for each in margins if each < width), default=0))


def _tab(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if buffer.complete_state:
        buffer.complete_next()
    elif buffer.document.cursor_position_row and not buffer.document.current_line_before_cursor.strip():
        buffer.insert_text(INDENT)
    else:
        buffer.start_completion(insert_common_part=True)


def _close(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    before = buffer.document.current_line_before_cursor
    if before.isspace() and (inside := indent_after(buffer.document.text_before_cursor)):
        buffer.delete_before_cursor(len(before))
        buffer.insert_text(inside.removesuffix(INDENT))
    buffer.insert_text(event.data)


def _paste(event: KeyPressEvent) -> None:
    """A copy of an earlier session loses its prompts."""
    event.current_buffer.insert_text(without_prompts(unix_lines(event.data)).replace("\t", _PASTED_TAB))
