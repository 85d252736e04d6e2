"""tfsh: a shell and small language that teaches tensor graphs.

Only the names listed here are public: `Workspace`, and the classes of the errors that it raises.
"""

from typing import TYPE_CHECKING

from tfsh.errors import (
    FailedAssert,
    FailedPreconditionError,
    InternalError,
    InvalidArgumentError,
    LimitError,
    NotFoundError,
    OpError,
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
)

if TYPE_CHECKING:
    from tfsh.api import Workspace

__all__ = [
    "FailedAssert", "FailedPreconditionError", "InternalError", "InvalidArgumentError", "LimitError", "NotFoundError",
    "OpError", "ResourceExhaustedError", "TfshAssertionError", "TfshAttributeError", "TfshError",
    "TfshFileNotFoundError", "TfshIndexError", "TfshKeyError", "TfshLookupError", "TfshNameError",
    "TfshNotImplementedError", "TfshOSError", "TfshOverflowError", "TfshPermissionError", "TfshRuntimeError",
    "TfshSyntaxError", "TfshTypeError", "TfshValueError", "TfshZeroDivisionError", "UnimplementedError", "Workspace",
]  # fmt: skip


def __getattr__(name: str) -> object:
    # `Workspace` brings NumPy and Lark with it, which `tfsh --version` has no use for.
    if name != "Workspace":
        raise AttributeError(f"module 'tfsh' has no attribute {name!r}")
    from tfsh.api import Workspace

    return Workspace
