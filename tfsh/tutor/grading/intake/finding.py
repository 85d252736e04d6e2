"""Finds the files that a class sent in: loose, in folders, and in zips, which are read in place and never unpacked."""

from __future__ import annotations

import contextlib
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, NamedTuple

from tfsh.decoding import decode
from tfsh.errors import TfshError, TfshFileNotFoundError, TfshValueError
from tfsh.limits import in_units
from tfsh.tutor.grading.handin import BEGINNING, is_handin
from tfsh.tutor.grading.intake.identities import Upload, uploads

MOST_ENTRIES = 10_000
LARGEST_ARCHIVE_BYTES = 1_000_000_000  # packed or unpacked
_LARGEST_BYTES = 2_000_000
_LARGEST_WITH_FILES = 20_000_000  # for a hand-in that brings the student's own files
_LONGEST_PATH = 1_000
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")  # what archives and file managers leave in a folder
_LINK = "the file is a link, and links are not followed"  # It might lead to a solution.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class Found(NamedTuple):
    path: Path  # for an entry of a zip, as if the zip were a folder
    student: str  # the name to use if the file gives none
    data: bytes = b""
    fault: str = ""  # why it cannot be read
    upload: Upload | None = None


def find_files(paths: Sequence[Path], course_folder: Path, are_downloads: bool = False) -> list[Found]:
    """Each file once, however often it is named. With `are_downloads`, a folder is a school's zip, unpacked."""
    found: dict[tuple[str, str], Found] = {}
    for path in paths:
        if not os.path.lexists(path):
            advice = "give hand-ins, .tfs files, or a folder or a zip of them"
            raise TfshFileNotFoundError("no-such-file", f'there is no submission "{path}"', help=advice)
        if os.path.isdir(path):
            files = list(_in_folder(path, course_folder))
            files = _with_owners(files, path) if are_downloads else files
        elif _is_archive(path):
            files = _with_owners(_in_archive(path), path)
        else:
            files = [_on_disk(path, path.stem)]
        for each in files:
            found.setdefault((os.path.realpath(each.path.parent), each.path.name), each)
    return list(found.values())


def _is_archive(path: Path) -> bool:
    """A student may call a hand-in anything."""
    with contextlib.suppress(OSError):
        return path.suffix.lower() == ".zip" and path.is_file() and not is_handin(path)
    return False


def _with_owners(files: list[Found], top: Path) -> list[Found]:
    owners = uploads([each.path.relative_to(top).as_posix() for each in files])
    return [each._replace(upload=upload) for each, upload in zip(files, owners, strict=True)]


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _LITTER


def _in_folder(folder: Path, course_folder: Path) -> Iterator[Found]:
    holds_course = course_folder.is_relative_to(folder.resolve())
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(filter(_is_wanted, folders))
        links = [name for name in folders if os.path.islink(Path(parent, name))]
        is_course = holds_course and Path(parent).resolve().is_relative_to(course_folder)
        for path in (Path(parent, name) for name in sorted(filter(_is_wanted, names + links))):
            if path.suffix.lower() == ".tfs" or not is_course:
                yield _on_disk(path, path.relative_to(folder).with_suffix("").as_posix())
    for fault in unreadable:
        yield _on_disk(Path(fault.filename), Path(fault.filename).name)


def _on_disk(path: Path, student: str) -> Found:
    found = Found(path, student)
    try:
        if path.is_symlink():
            return found._replace(fault=_LINK)
        if not path.is_file():
            return found._replace(fault="this is no ordinary file, or is a folder that cannot be read")
        return _read(found, lambda: path.open("rb"), path.stat().st_size)
    except OSError as fault:
        return found._replace(fault=f"cannot read the file: {fault.strerror}")


def _read(found: Found, opening: Callable[[], IO[bytes]], size: int) -> Found:
    with opening() as file:
        start = file.read(len(BEGINNING))
        largest = _LARGEST_WITH_FILES if start == BEGINNING else _LARGEST_BYTES
        if size > largest:
            return found._replace(fault=f"the file has {in_units(size)}, and the limit is {in_units(largest)}")
        return found._replace(data=start + file.read(largest))


def _in_archive(path: Path) -> list[Found]:
    try:
        _refuse_size(path, path.stat().st_size)
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            if len(entries) > MOST_ENTRIES:
                raise _refusal(path, f"has {len(entries):,} entries, and the limit is {MOST_ENTRIES:,}", "too-large")
            _refuse_size(path, sum(entry.file_size for entry in entries))
            named = [(_path_within(path, entry), entry) for entry in entries]
            named.sort(key=lambda pair: (pair[0].parent, pair[1].date_time, pair[0]))
            return [
                _in_entry(archive, entry, Found(path / name, name.with_name(name.stem).as_posix()))
                for name, entry in named
                if name.parts and all(map(_is_wanted, name.parts)) and not entry.filename.endswith(("/", "\\"))
            ]
    except TfshError:
        raise
    except _DAMAGE:
        raise TfshValueError("bad-file", f'"{path}" is no zip, or is damaged', help="download it again") from None


def _refuse_size(archive: Path, size: int) -> None:
    if size > LARGEST_ARCHIVE_BYTES:
        raise _refusal(
            archive, f"holds {in_units(size)}, and the limit is {in_units(LARGEST_ARCHIVE_BYTES)}", "too-large"
        )


def _path_within(archive: Path, entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # Many programs write names in UTF-8 and do not say so.
        with contextlib.suppress(UnicodeEncodeError):
            name = decode(name.encode("cp437"), ("utf-8", "cp437")).text
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or PureWindowsPath(name).is_absolute() or ".." in path.parts:
        raise _refusal(archive, f"has a path that leaves it: {name[:100]!r}", "bad-file")
    if len(name) > _LONGEST_PATH:
        raise _refusal(archive, f"has a path of more than {_LONGEST_PATH:,} characters", "too-large")
    return path


def _refusal(archive: Path, fault: str, name: str) -> TfshError:
    return TfshValueError(name, f'"{archive}" {fault}', help="download it again, or only some of the students' work")


def _in_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, found: Found) -> Found:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return found._replace(fault=_LINK)
    # The other methods of packing cannot be stopped at a limit.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return found._replace(fault="the file has a password, or is packed in an unusual way")
    try:
        return _read(found, lambda: archive.open(entry), entry.file_size)
    except _DAMAGE:
        return found._replace(fault="the file is damaged in the zip")
