"""Where a path really leads, for the rules on what lessons, graded work and the sandbox may reach."""

from __future__ import annotations

import os
from pathlib import Path


def real_path(path: Path) -> Path:
    """After `..` and links. Unlike `resolve`, it does not fail on links that go round in a circle."""
    return Path(os.path.realpath(path))


def lies_openly_in(folder: Path, real: Path) -> bool:
    """Whether it is under the folder, and neither hidden nor in a hidden folder there."""
    return real.is_relative_to(folder) and not any(part.startswith(".") for part in real.relative_to(folder).parts)
