"""The `terminal` fixture: the real tfsh on a pseudo-terminal, whose screen a terminal emulator reads."""

import os
import sys
import time

import pyte
import pytest

PATIENCE_SECONDS = 90  # only ever spent by a test that fails


class Terminal:
    def __init__(self, arguments, folder, width, height, environment):
        self._pexpect = pytest.importorskip("pexpect")
        self.screen = pyte.Screen(width, height)
        self.raw = b""
        self._stream = pyte.ByteStream(self.screen)
        inherited = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "COLUMNS", "LINES")}
        environment = {**inherited, "TERM": "xterm", "PYTHONIOENCODING": "utf-8", **environment}
        self.child = self._pexpect.spawn(
            sys.executable, ["-m", "tfsh", *arguments], cwd=folder, dimensions=(height, width), env=environment
        )
        self.child.delaybeforesend = None
        self.screen.write_process_input = self.child.send  # A real terminal says where its cursor is, when asked.

    @property
    def text(self):
        return "\n".join(map(self._line, range(self.screen.lines)))

    @property
    def current_line(self):
        return self._line(self.screen.cursor.y)

    def _line(self, number):
        """The emulator's own `display` measures every cell of the screen, written or not."""
        row = self.screen.buffer[number]
        return "".join(row[column].data for column in range(min(max(row, default=0) + 1, self.screen.columns))).rstrip()

    def wait_until(self, holds, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            try:
                data = self.child.read_nonblocking(65536, timeout=max(0, deadline - time.monotonic()))
            except (self._pexpect.TIMEOUT, self._pexpect.EOF):
                data = b""
            if not data or time.monotonic() > deadline:
                pytest.fail(f"{what} never showed:\n{self.text}")
            self.raw += data
            self._stream.feed(data)

    def press(self, keys, *awaited):
        """Send keys, and wait until the screen shows all of these."""
        self.child.send(keys)
        self.wait_until(lambda: all(words in self.text for words in awaited), awaited)

    def ready(self):
        """Wait for an empty prompt."""
        self.wait_until(lambda: self.current_line == "tfsh>", "the prompt")

    def enter(self, line, *awaited):
        """Type a line at the prompt, and wait for these words and the next prompt."""
        self.ready()
        self.child.send(line)
        self.wait_until(lambda: self.current_line != "tfsh>", line)
        self.press("\r", *awaited)
        self.ready()

    def leave(self):
        """Press Ctrl-D, and give the exit status."""
        self.ready()
        self.child.sendeof()
        self.child.expect(self._pexpect.EOF, timeout=PATIENCE_SECONDS)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def terminal(tmp_path):
    """`terminal(*arguments, width=, height=, **environment)` starts tfsh in the folder `tmp_path`."""
    started = []

    def start(*arguments, width=80, height=24, **environment):
        started.append(Terminal(arguments, tmp_path, width, height, environment))
        return started[-1]

    yield start
    for each in started:
        each.child.close(force=True)
