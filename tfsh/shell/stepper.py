"""The screen and keys of `step`: walk through a recorded run on its drawn graph."""

from __future__ import annotations

from collections.abc import Callable

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import DynamicCompleter, WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindingsBase, merge_key_bindings
from prompt_toolkit.layout import (
    BufferControl,
    CompletionsMenu,
    ConditionalContainer,
    Float,
    FloatContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.layout.processors import BeforeInput

from tfsh.display.tracing.cells import tensor_name, type_text
from tfsh.display.tracing.listing import StepView
from tfsh.display.tracing.measures import is_large, measure
from tfsh.display.tracing.record import Seen, Value
from tfsh.display.tracing.stepping import Stepping
from tfsh.display.values import ValueView
from tfsh.display.view import NAME, QUIET, WRONG, Line, clip, escape
from tfsh.graph.nodes import Tensor
from tfsh.shell.pager import bound, full_screen, screen_of

_DETAIL_LINES = 5
_SCROLL_LINES = 3
_KEYS = " → next  ← back  i in  o out  g go to  ! first nan  v value  ↑↓ scroll  q quit"
_KEYS_IF_NARROW = " ←→ move  i in  o out  g go to  ! nan  v value  q quit"
_KEYS_AT_A_VALUE = " ↑↓ scroll  q back to the graph"
_QUESTIONS = {"g": " go to node: ", "v": " value of (Enter for this step's): "}


def step_through(view: StepView, unicode: bool = True, colour: bool = True) -> None:
    """Take over the terminal until the student leaves."""
    _Stepper(Stepping(view), unicode, colour).application.run()


class _Stepper:
    def __init__(self, stepping: Stepping, unicode: bool, colour: bool) -> None:
        self.stepping = stepping
        self.unicode = unicode
        self.scroll = 0
        self.question = ""  # the key whose question is being answered
        self.complaint = ""
        self.values: list[tuple[Tensor, Seen]] = []  # shown in place of the graph
        names = DynamicCompleter(lambda: WordCompleter(stepping.names(), ignore_case=True, sentence=True))
        self.answer = Buffer(completer=names, multiline=False, accept_handler=self._answered)
        asking = Condition(lambda: bool(self.question))
        self.screen = Window(FormattedTextControl(self._screen, focusable=True), always_hide_cursor=True)
        prompt = BufferControl(self.answer, [BeforeInput(lambda: _QUESTIONS.get(self.question, ""))])
        rows = [self.screen, ConditionalContainer(Window(prompt, height=1), asking)]
        body = FloatContainer(HSplit(rows), [Float(CompletionsMenu(max_height=8), xcursor=True, ycursor=True)])
        self.application = full_screen(Layout(body, focused_element=self.screen), self._key_bindings(asking), colour)

    # Keys

    def _key_bindings(self, asking: Condition) -> KeyBindingsBase:
        everything = len(self.stepping.events)
        actions: dict[str, Callable[[], None]] = {
            "right space enter n": lambda: self._move(1),
            "left backspace b": lambda: self._move(-1),
            "home": lambda: self._move(-everything),
            "end": lambda: self._move(everything),
            "up": lambda: self._scroll(-_SCROLL_LINES),
            "down": lambda: self._scroll(_SCROLL_LINES),
            "i": lambda: self._try(self.stepping.go_in, "this box is one node, with nothing inside"),
            "o": lambda: self._try(self.stepping.go_out, "this step is in no box that has been opened"),
            "!": lambda: self._try(self.stepping.go_to_flaw, "no step of this run gives a nan or an inf"),
            "g": lambda: self._ask("g"),
            "v": lambda: self._ask("v"),
            "q escape": lambda: self._move(0) if self.values else self.application.exit(),
            "c-c c-d": lambda: self.application.exit(),
        }
        return merge_key_bindings([bound(actions, ~asking), bound({"escape c-c c-d": lambda: self._ask("")}, asking)])

    def _move(self, steps: int) -> None:
        self.stepping.move(steps)
        self.scroll, self.complaint, self.values = 0, "", []

    def _try(self, action: Callable[[], bool], complaint: str) -> None:
        self._move(0)
        self.complaint = "" if action() else complaint

    def _scroll(self, lines: int) -> None:
        self.scroll += lines

    def _ask(self, question: str) -> None:
        self.question, self.complaint = question, ""
        self.answer.reset()
        self.application.layout.focus(self.answer if question else self.screen)

    def _answered(self, answer: Buffer) -> bool:
        question, name = self.question, answer.text.strip()
        self._ask("")
        self._move(0)
        if name and name.partition(":")[0] not in self.stepping.names():
            self.complaint = f"this run has no node named {name}; Tab lists them"
        elif question == "g":
            self.complaint = "" if self.stepping.go_to(name) or not name else f"{name} is fed, and so is no step"
        else:
            self.values = self.stepping.values_named(name)
            self.complaint = "" if self.values else f"{name or 'this node'} has no value at this step"
        return False

    # The screen

    def _screen(self) -> StyleAndTextTuples:
        rows, width = self.application.output.get_size()
        details = self.stepping.details(width)
        details += [[]] * (_DETAIL_LINES - len(details))
        room = max(1, rows - len(details) - 3)
        whole, start = (self._value_lines(width), 0) if self.values else self.stepping.picture(width, room)
        last = max(0, len(whole) - room)
        start = max(0, min(start, last))
        self.scroll = max(-start, min(self.scroll, last - start))
        middle = whole[start + self.scroll :][:room]
        rule: Line = [("─" * width, QUIET)]
        lines = [self.stepping.heading(), *middle, *[[]] * (room - len(middle)), rule, *details]
        if not self.question:
            keys = _KEYS_AT_A_VALUE if self.values else _KEYS if len(_KEYS) <= width else _KEYS_IF_NARROW
            lines.append(
                [(clip(f" {escape(self.complaint)}", width), WRONG) if self.complaint else (clip(keys, width), QUIET)]
            )
        return screen_of(lines, self.unicode)

    def _value_lines(self, width: int) -> list[Line]:
        lines: list[Line] = []
        for tensor, value in self.values:
            lines += [[], [(tensor_name(tensor), NAME)]]
            if not isinstance(value, Value):
                lines.append([(repr(value), QUIET)])
                continue
            if not value.whole:
                lines.append([(f"{type_text(tensor, value)} was too large to keep; it began with", QUIET)])
            elif is_large(value.array):
                lines.append(measure(value.array).in_words())
            lines += ValueView(value.array).lines(width - 1)
        return [[(" ", ""), *line] for line in lines]
