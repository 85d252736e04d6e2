"""Writes a zip whose bytes depend only on what is in it."""

from __future__ import annotations

import stat
import zipfile
from collections.abc import Mapping
from pathlib import Path

from tfsh.runtime.writing import Kind, replacing


def write_zip(path: Path, kind: Kind, files: Mapping[str, bytes]) -> None:
    with replacing(path, kind) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the permissions would not be read
            entry.external_attr = (stat.S_IFREG | (0o755 if data.startswith(b"#!") else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
