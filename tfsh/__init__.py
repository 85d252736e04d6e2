"""tfsh: a shell and small language that teaches tensor graphs.

Only the names listed here are public: `Workspace`, the `Event`s that it gives, and the errors that it raises.
"""

# Nothing is imported here, not even `typing`: until `tfsh.__main__` begins, Ctrl-C would print a traceback.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tfsh.api import Workspace
    from tfsh.display.events import Event
    from tfsh.errors import (
        DataLossError,
        FailedAssert,
        FailedPreconditionError,
        InternalError,
        InvalidArgumentError,
        LimitError,
        NotFoundError,
        OpError,
        OutOfRangeError,
        ResourceExhaustedError,
        TfshAssertionError,
        TfshAttributeError,
        TfshError,
        TfshFileNotFoundError,
        TfshIndexError,
        TfshKeyError,
        TfshLookupError,
        TfshNameError,
        TfshNotImplementedError,
        TfshOSError,
        TfshOverflowError,
        TfshPermissionError,
        TfshRuntimeError,
        TfshSyntaxError,
        TfshTypeError,
        TfshValueError,
        TfshZeroDivisionError,
        UnimplementedError,
        UnknownError,
    )

__all__ = [
    "DataLossError",
    "Event",
    "FailedAssert",
    "FailedPreconditionError",
    "InternalError",
    "InvalidArgumentError",
    "LimitError",
    "NotFoundError",
    "OpError",
    "OutOfRangeError",
    "ResourceExhaustedError",
    "TfshAssertionError",
    "TfshAttributeError",
    "TfshError",
    "TfshFileNotFoundError",
    "TfshIndexError",
    "TfshKeyError",
    "TfshLookupError",
    "TfshNameError",
    "TfshNotImplementedError",
    "TfshOSError",
    "TfshOverflowError",
    "TfshPermissionError",
    "TfshRuntimeError",
    "TfshSyntaxError",
    "TfshTypeError",
    "TfshValueError",
    "TfshZeroDivisionError",
    "UnimplementedError",
    "UnknownError",
    "Workspace",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'tfsh' has no attribute {name!r}")
    import importlib

    home = {"Workspace": "tfsh.api", "Event": "tfsh.display.events"}.get(name, "tfsh.errors")
    return getattr(importlib.import_module(home), name)


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext tfsh` calls."""
    from tfsh.jupyter.extension import load

    load(shell)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
