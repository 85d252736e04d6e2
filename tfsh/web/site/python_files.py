"""The files of Python's file system in the browser, by their paths from its root.

Compiling modules is most of what a start costs there, so each comes as bytecode, which Pyodide itself compiles.
"""

from __future__ import annotations

import gzip
import io
import re
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from tfsh.catalog import Command
from tfsh.tutor.course.copies import build_students_copy
from tfsh.tutor.course.folder import built_in_folder
from tfsh.tutor.course.label import LABEL
from tfsh.web.site.packs import Files, digest, pack, squeeze
from tfsh.web.site.toolbox import ONE_OF_MANY, PACKAGE, Toolbox, files_under, sources

_STANDARD = "lib/python314.zip/"
_INSTALLED = "lib/python3.14/site-packages/"
_TAG = "cpython-314"

# Tests, and what serves only a compiler, a type checker or an installer.
_UNUSED = re.compile(
    r"/tests/|^numpy/(f2py|_pyinstaller|_core/include|random/_examples)/|\.dist-info/(?!METADATA$)"
    r"|\.(pyi|pxd|a|h|c|cpp|pc|ini|typed)$|/$"
)
_NOT_IN_BROWSER = ("web/site/", "web/sources/", "examples/")


def standard_library(toolbox: Toolbox) -> bytes:
    """Pyodide's own zip, as bytecode alone."""

    def make() -> bytes:
        toolbox.say("compiling Python's standard library")
        files = _unzipped(toolbox.pyodide / "python_stdlib.zip", _STANDARD)
        compiled = _only_bytecode(toolbox, files, is_standard=True)
        return squeeze(_zipped({path.removeprefix(_STANDARD): data for path, data in compiled.items()}))

    return toolbox.cached("standard", _recipe(), make)


def libraries(toolbox: Toolbox) -> bytes:
    """The wheels, installed as bytecode alone."""

    def make() -> bytes:
        toolbox.say("compiling NumPy and the other libraries")
        files = {path: data for wheel in toolbox.wheels for path, data in _unzipped(wheel, _INSTALLED).items()}
        return pack(_only_bytecode(toolbox, files))

    return toolbox.cached("libraries", _recipe(), make)


def package(toolbox: Toolbox) -> bytes:
    """tfsh with its source and its lessons."""
    own = {name: data for name, data in files_under(PACKAGE).items() if not name.startswith(_NOT_IN_BROWSER)}
    own |= {f"lessons/{name}": data for name, data in files_under(built_in_folder()).items()}
    files = {f"{_INSTALLED}tfsh/{name}": data for name, data in own.items()}
    files |= _bytecode(toolbox, {path: data for path, data in files.items() if path.endswith(".py")})
    files |= {f"{_INSTALLED}tfsh/web/platform/{name}": data for name, data in toolbox.run("loops.mjs", {}).items()}
    return toolbox.cached("tfsh", [path.encode() + b"\0" + data for path, data in files.items()], lambda: pack(files))


def students_course(path: Path, commands: Mapping[str, Command]) -> dict[str, bytes]:
    """Just what `tfsh course build` hands out."""
    with tempfile.TemporaryDirectory() as scratch:
        build_students_copy(path, Path(scratch), commands)
        files = files_under(Path(scratch)) | {LABEL: Path(scratch, LABEL).read_bytes()}
    return {f"course/{name}": data for name, data in files.items()}


def _only_bytecode(toolbox: Toolbox, files: Files, is_standard: bool = False) -> dict[str, bytes]:
    modules = {path: data for path, data in files.items() if path.endswith(".py")}
    compiled = {f"{path}c": code for path, code in _compiled(toolbox, modules, is_standard).items()}
    return {path: data for path, data in files.items() if path not in modules} | compiled


def _bytecode(toolbox: Toolbox, modules: Files) -> dict[str, bytes]:
    """Each module is cached by itself, so that a change to one compiles only that one."""
    script = _script("bytecode.py") + _script("python.mjs")
    keys = {path: digest(toolbox.edition, script, path.encode(), data) for path, data in modules.items()}
    compiled = {path: code for path, key in keys.items() if (code := toolbox.recall(ONE_OF_MANY, key))}
    if missing := {path: data for path, data in modules.items() if path not in compiled}:
        toolbox.say("compiling tfsh")
        for path, code in _compiled(toolbox, missing).items():
            compiled[path] = toolbox.keep(ONE_OF_MANY, keys[path], code)
    places = {path: PurePosixPath(path) for path in modules}
    return {f"{at.parent}/__pycache__/{at.stem}.{_TAG}.pyc": compiled[path] for path, at in places.items()}


def _compiled(toolbox: Toolbox, modules: Files, is_standard: bool = False) -> dict[str, bytes]:
    given = {"in.zip": _zipped(modules)}
    if not is_standard:  # Pyodide starts several times sooner on the compiled library.
        given["standard.zip"] = gzip.decompress(standard_library(toolbox))
    with zipfile.ZipFile(io.BytesIO(toolbox.run("python.mjs", given, "bytecode.py")["out.zip"])) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def _recipe() -> list[bytes]:
    """What the third parties' packs depend on, apart from their versions."""
    return [_UNUSED.pattern.encode(), _script("bytecode.py"), _script("python.mjs")]


def _script(name: str) -> bytes:
    return (sources() / "steps" / name).read_bytes()


def _zipped(files: Files) -> bytes:
    """Not compressed, and with no dates."""
    made = io.BytesIO()
    with zipfile.ZipFile(made, "w") as archive:
        for path in sorted(files):
            archive.writestr(zipfile.ZipInfo(path), files[path])
    return made.getvalue()


def _unzipped(path: Path, prefix: str) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {prefix + name: archive.read(name) for name in archive.namelist() if not _UNUSED.search(name)}
