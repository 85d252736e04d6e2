"""The Python front end: `import tfsh.v1 as tf` gives TensorFlow 1.13.1's names, as tfsh implements them.

The names come from `modules.py`. No file here is named as one of them, or it would stand in its place.
"""

import os as _os
from typing import Any as _Any

# `from tfsh.v1 import sites` asks for the attribute before it looks for the file.
_FILES = {name.removesuffix(".py") for name in _os.listdir(__path__[0])}


def __getattr__(name: str) -> _Any:
    if name in _FILES:
        raise AttributeError(f"module 'tfsh.v1' has no attribute {name!r}")
    from tfsh.v1.modules import root

    return getattr(root(), name)


def __dir__() -> list[str]:
    from tfsh.v1.modules import root

    return dir(root())
