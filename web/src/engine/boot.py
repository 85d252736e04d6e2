"""The first Python that the worker runs."""

import gc
import os
import time

NAP_SECONDS = 0.002
nap = time.sleep


def sleep(seconds):
    """Pyodide notices Stop only between Python's own steps, and so never during one long sleep."""
    end = time.monotonic() + seconds
    nap(min(seconds, NAP_SECONDS))
    while (left := end - time.monotonic()) > 0:
        nap(min(left, NAP_SECONDS))


def boot(emit):
    """Gives the function that answers the page."""
    time.sleep = sleep
    os.makedirs("work/tmp")
    os.chdir("work")
    # Courses' programs write their logs and checkpoints to /tmp. There they can be downloaded like any other file.
    os.rmdir("/tmp")
    os.symlink(os.path.abspath("tmp"), "/tmp")
    # The collector would spend much of the start looking through modules that are all in use.
    gc.disable()
    from tfsh.web.platform import prepare

    prepare()
    from tfsh.web.page import connect

    answer = connect(emit)
    gc.freeze()
    gc.enable()
    return answer
