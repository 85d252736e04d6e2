"""What Enter, Tab, a closing bracket and a paste do. All other keys are prompt_toolkit's own, as in Emacs."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Mapping

from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from tfsh.catalog import Command
from tfsh.lang.reading import unix_lines
from tfsh.lang.syntax.layout import Layout
from tfsh.lang.syntax.parser import is_unfinished

INDENT = "  "


def key_bindings(commands: Mapping[str, Command]) -> KeyBindings:
    keys = KeyBindings()
    bind = functools.partial(keys.add, filter=has_focus(DEFAULT_BUFFER))
    bind("enter")(lambda event: _enter(event, commands))
    bind("escape", "enter")(lambda event: event.current_buffer.validate_and_handle())
    bind("tab")(_tab)
    bind(Keys.BracketedPaste)(_paste)
    for closer in ")]}":
        bind(closer)(_close)
    return keys


def _enter(event: KeyPressEvent, commands: Mapping[str, Command]) -> None:
    buffer = event.current_buffer
    document = buffer.document
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.complete_state = None  # The choice stays in the line.
    elif "\n" in document.text_after_cursor.rstrip() or is_unfinished(buffer.text, commands) or _block_goes_on(event):
        buffer.insert_text("\n" + _indent_after(document.text_before_cursor))
    else:
        buffer.validate_and_handle()


def _indent_after(text: str) -> str:
    layout = Layout(text, {})
    is_in_string = any(token.type == "OPEN_STRING" and token.end == len(text) for token in layout.tokens)
    return "" if is_in_string else INDENT * len(layout.unclosed)


def _block_goes_on(event: KeyPressEvent) -> bool:
    """A terminal that does not mark a paste sends it as keys, and an `else` may be among those still waiting."""
    waiting = "".join(press.data for press in itertools.islice(event.key_processor.input_queue, 80))
    return bool(re.match(r"\s*(else|elif|catch)\b", waiting))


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
    if before.isspace() and (inside := _indent_after(buffer.document.text_before_cursor)):
        buffer.delete_before_cursor(len(before))
        buffer.insert_text(inside.removesuffix(INDENT))
    buffer.insert_text(event.data)


def _paste(event: KeyPressEvent) -> None:
    """A copy of an earlier session loses its prompts."""
    text = unix_lines(event.data).replace("\t", INDENT)
    if text.lstrip().startswith("tfsh>"):
        text = re.sub(r"(?m)^ *(tfsh>|\.\.\.) ?", "", text)
    event.current_buffer.insert_text(text)
