"""The bits of `tf.` that TensorFlow scripts mention, and that build nothing."""

from __future__ import annotations

from tfsh.catalog import Constant
from tfsh.graph.calls import function
from tfsh.runtime.context import current_context
from tfsh.version import TENSORFLOW_VERSION

VERSION = Constant("__version__", TENSORFLOW_VERSION)
OLD_VERSION = Constant("VERSION", VERSION.value)
NEWAXIS = Constant("newaxis", None)

DEBUG = Constant("logging.DEBUG", 10)
INFO = Constant("logging.INFO", 20)
WARN = Constant("logging.WARN", 30)
ERROR = Constant("logging.ERROR", 40)
FATAL = Constant("logging.FATAL", 50)
_LEVELS: dict[object, int] = {"DEBUG": 10, "INFO": 20, "WARN": 30, "WARNING": 30, "ERROR": 40, "FATAL": 50}


@function("logging.set_verbosity", example="tf.logging.set_verbosity(tf.logging.ERROR)")
def set_verbosity(v: int) -> None:
    """Choose the least level at which a Python program's `tf.logging` lines are shown. tfsh itself logs nothing."""
    current_context().verbosity = _LEVELS.get(v, v)
