"""How much memory this process has, and how much more the machine, a container and `ulimit` would give it."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

_UNBOUNDED = 1 << 62
# For each version of Linux's control groups: the folder, the limit, the use, and the part of the use that is cache.
_GROUPS_2 = ("sys/fs/cgroup", "memory.max", "memory.current", ("inactive_file", "active_file"))
_GROUPS_1 = (
    "sys/fs/cgroup/memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_inactive_file", "total_active_file"),
)


class Heap(NamedTuple):
    """For a place with no system to ask, such as a browser: the bytes that may be taken, and those that are."""

    size: int
    in_use: Callable[[], int]


heap: Heap | None = None


def at_hand(root: Path = Path("/")) -> int:
    """The bytes that this process can still take, as far as the system under `root` tells."""
    if heap:
        return max(0, heap.size - heap.in_use())
    return max(0, min(_free_on_machine(root), free_under_cap(), *_free_in_containers(root)))


def in_use() -> int:
    """The bytes that this process holds, or 0 where the system does not tell."""
    return heap.in_use() if heap else _own_sizes()[1]


def address_space() -> int:
    """The bytes that this process has mapped, or 0 where the system does not tell."""
    return _own_sizes()[0]


@contextlib.contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes many objects and frees none. Python's collector would search them again and again in vain."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _free_on_machine(root: Path) -> int:
    if kilobytes := _figures(root / "proc/meminfo").get("MemAvailable:"):
        return kilobytes * 1024
    with contextlib.suppress(AttributeError, OSError, ValueError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return 1 << 36  # Windows refuses an allocation that it cannot back, so a loose bound is enough.


def free_under_cap() -> int:
    """The address space that `ulimit -v` still allows."""
    try:
        import resource
    except ImportError:
        return _UNBOUNDED
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return _UNBOUNDED if cap == resource.RLIM_INFINITY else cap - address_space()


def may_be_refused() -> bool:
    """Unless it is told to keep count, Linux grants any request that it has granted before."""
    if not _overcommits():
        return True
    import resource

    caps = resource.getrlimit(resource.RLIMIT_AS)[0], resource.getrlimit(resource.RLIMIT_DATA)[0]
    return caps != (resource.RLIM_INFINITY,) * 2


@functools.cache
def _overcommits() -> bool:
    return _text(Path("/proc/sys/vm/overcommit_memory")).strip() in ("0", "1")


def _free_in_containers(root: Path) -> Iterator[int]:
    """Past the limit of its control group, or of one around that, a process is killed without a word."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and "memory" not in controllers.split(","):
            continue
        top, limit_file, use_file, cache_keys = _GROUPS_1 if controllers else _GROUPS_2
        own = Path(group.lstrip("/"))
        for folder in (root / top / each for each in (own, *own.parents)):
            limit = _text(folder / limit_file).strip()
            if limit.isdecimal() and int(limit) < _UNBOUNDED:
                figures = _figures(folder / "memory.stat")
                yield int(limit) - int(_text(folder / use_file) or 0) + sum(figures.get(key, 0) for key in cache_keys)


def _own_sizes() -> list[int]:
    """The process's address space, and the part of it that is in memory."""
    pages = _text(Path("/proc/self/statm")).split()[:2]
    return [int(count) * os.sysconf("SC_PAGE_SIZE") for count in pages] or [0, 0]


def _figures(path: Path) -> dict[str, int]:
    rows = map(str.split, _text(path).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdecimal()}


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8", "surrogateescape")
    except OSError:
        return ""
