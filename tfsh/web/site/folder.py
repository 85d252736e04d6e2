"""The folder of a site. A build replaces or takes back only what an earlier build put there, as it put it."""

from __future__ import annotations

import json
import os
from pathlib import Path

from tfsh.errors import TfshOSError
from tfsh.runtime.writing import Kind, cannot_write, refuse_to_replace, remove, replacing
from tfsh.version import __version__
from tfsh.web.site.packs import Files, digest

LIST = "site.json"
FORMAT = 1

_ADVICE = "give a new folder, or one that `tfsh web build` made"


def stamped(name: str, data: bytes) -> str:
    stem, _, suffix = name.partition(".")
    return f"files/{stem}-{digest(data)}.{suffix}"


class SiteFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            # A fresh clone of a host's repository has hidden files, and no work that a site could replace.
            is_empty = not os.path.lexists(folder) or all(name.startswith(".") for name in os.listdir(folder))
            self._built = {} if is_empty else self._read_list()
        except OSError as fault:
            raise cannot_write(folder, fault) from None

    def _read_list(self) -> dict[str, list[str]]:
        """The digests that each file may have."""
        try:
            facts = json.loads((self._folder / LIST).read_bytes())
        except (FileNotFoundError, ValueError, RecursionError):
            facts = None
        match facts:
            case {"tfsh_site": 1, "files": dict(built)} if all(isinstance(each, list) for each in built.values()):
                return built
            case {"tfsh_site": int(version)} if version > FORMAT:
                raise TfshOSError("cannot-write", f'a newer tfsh built "{self._folder}"', help=_ADVICE)
        raise TfshOSError("file-in-the-way", f'"{self._folder}" has files in it, and is not a site', help=_ADVICE)

    def update(self, files: Files) -> None:
        """index.html comes last and the old files go after it, so the folder holds a whole site at every instant."""
        kind = Kind("the site", self._is_as_built, in_ledger=False, advice=f"{_ADVICE}; or delete that file first")
        digests = {name: [digest(data)] for name, data in files.items()}
        new = [name for name in files if [self._digest_of(self._folder / name)] != digests[name]]
        for name in new:
            refuse_to_replace(self._folder / name, kind)
        # The next build must know both the old and the new for its own, should this one be cut short.
        self._write_list({name: self._built.get(name, []) + digests.get(name, []) for name in self._built | digests})
        for name in sorted(new, key=lambda name: name == "index.html"):
            with replacing(self._folder / name, kind) as file:
                file.write(files[name])
        for name in self._built.keys() - files.keys():
            if "\0" not in name and self._is_as_built(self._folder / name):
                remove(self._folder / name, kind)
        self._write_list(digests)

    def _write_list(self, built: dict[str, list[str]]) -> None:
        with replacing(self._folder / LIST, Kind("a list of files", lambda path: True, in_ledger=False)) as file:
            file.write(json.dumps({"tfsh_site": FORMAT, "version": __version__, "files": built}, indent=1).encode())

    def _is_as_built(self, path: Path) -> bool:
        """A link, or a list that has been tampered with, may lead out of the folder."""
        real, root = path.resolve(), self._folder.resolve()
        return real.is_relative_to(root) and self._digest_of(real) in self._built.get(
            real.relative_to(root).as_posix(), ()
        )

    @staticmethod
    def _digest_of(path: Path) -> str | None:
        try:
            return digest(path.read_bytes()) if path.is_file() else None
        except OSError:
            return None
