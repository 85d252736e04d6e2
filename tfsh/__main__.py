"""Where the `tfsh` process starts: settings that must come before NumPy loads, and then the command line."""

import gc
import os
import sys

from tfsh.startup import prepare_collector, prepare_numpy

TYPE_CHECKING = False  # `typing` is slow to import, and Ctrl-C has no answer yet.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

_INTERRUPTED = 130


def main() -> int:
    try:
        return _run()
    except KeyboardInterrupt:  # Before the command line can answer it, or a second one while it does.
        return _INTERRUPTED


def _run() -> int:
    _on_ctrl_c(_leave_at_once)
    prepare_collector()
    prepare_numpy()
    from tfsh import cli, interrupts

    try:
        _on_ctrl_c(interrupts.after_imports)
        status = cli.main(when_loaded=gc.freeze)  # No later collection need look through our own modules.
    finally:
        _on_ctrl_c(_leave_at_once)
        # The process is ending, so a last collection matters only to flush the files that a Python program left open.
        if "tfsh.v1.program" not in sys.modules:
            gc.freeze()
    if interrupts.has_abandoned_work():
        os._exit(status)  # OpenBLAS would wait for it to finish.
    return status


def _on_ctrl_c(handler: "Callable[[int, FrameType | None], None]") -> None:
    import signal

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # A background job stays deaf to the keyboard.
        signal.signal(signal.SIGINT, handler)


def _leave_at_once(*signalled: object) -> None:
    """For the first and last moments, when there is nothing to put in order."""
    os._exit(_INTERRUPTED)


if __name__ == "__main__":
    raise SystemExit(main())
