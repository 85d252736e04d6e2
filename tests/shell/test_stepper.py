"""`step` on a real terminal: a pseudo-terminal carries the keys, and a terminal emulator reads the screen."""

import os
import sys

import pyte
import pytest

pexpect = pytest.importorskip("pexpect")

PROGRAM = """
x = placeholder f32[?]
a = const 3.0
z = x * a
wide = z[:, none] * ones([1, 3])
step wide feed x=[1, 2]
print "left the stepper"
"""
RIGHT, LEFT, END = "\x1b[C", "\x1b[D", "\x1b[F"


class Terminal:
    def __init__(self, program, width=80, **environment):
        self.screen = pyte.Screen(width, 24)
        self.stream = pyte.ByteStream(self.screen)
        environment = {**os.environ, "TERM": "xterm", "PYTHONIOENCODING": "utf-8", **environment}
        self.child = pexpect.spawn(
            sys.executable, ["-m", "tfsh", "-c", program], dimensions=(24, width), env=environment
        )

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def press(self, keys, *awaited):
        """Send keys, and wait until the screen shows all of these."""
        self.child.send(keys)
        while not all(words in self.text for words in awaited):
            try:
                self.stream.feed(self.child.read_nonblocking(65536, timeout=60))
            except (pexpect.TIMEOUT, pexpect.EOF):
                pytest.fail(f"{awaited} never showed:\n{self.text}")


@pytest.fixture
def start():
    terminals = []

    def open_terminal(*arguments, **options):
        terminals.append(Terminal(*arguments, **options))
        return terminals[-1]

    yield open_terminal
    for terminal in terminals:
        terminal.child.close(force=True)


def test_forward_back_to_a_node_and_into_a_value(start):
    terminal = start(PROGRAM)
    terminal.press("", "step 1 of 8", "a Const", "q quit")
    assert "[3. 6.]" not in terminal.text
    terminal.press(RIGHT, "step 2 of 8", "┃ z", "┃ [3. 6.]", "z Mul mul")
    terminal.press(LEFT, "step 1 of 8", "┃ a")
    terminal.press("vwide\r", "wide has no value at this step")
    terminal.press("gnowhere\r", "no node named nowhere")
    terminal.press("gwi\t", "go to node: wide")
    terminal.press("\r", "step 8 of 8", "┃ wide")
    terminal.press("v\r", "f32[2, 3]", "6.  6.  6.", "back to the graph")
    terminal.press("vx\r", "f32[2]  [1. 2.]")
    terminal.press("q", "┃ wide")
    terminal.press("q", "left the stepper")


def test_a_failed_run_in_a_narrow_ascii_terminal(start):
    terminal = start("p = placeholder i32[]\nstep 10 // p feed p=0", width=60, PYTHONIOENCODING="ascii")
    terminal.press("", "step 1 of 2", "q quit")
    terminal.press(END, "step 2 of 2", "failed here")
    assert terminal.text.isascii()
    terminal.press("\x03", "division-by-zero")
