"""What the build needs from outside: npm's packages, the wheels and Node. All it makes is kept in the user's cache."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs

from tfsh.errors import TfshRuntimeError
from tfsh.web.site.packs import Files, digest

PACKAGE = Path(__file__).resolve().parents[2]
ONE_OF_MANY = "module"  # the stage of which one build needs many results

_WHEEL_TAGS = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary", ":all:")
_GET_NODE = "install Node.js 20 or newer from https://nodejs.org, which brings npm; students need neither"
_GET_ONLINE = "the first build needs the internet; check the connection and try again"
_MOST_KEPT = 4
_KEPT_SECONDS = 30 * 24 * 3600


def shipped(name: str, in_wheel: str) -> Path:
    """A folder that a wheel has inside the package, and a checkout beside it."""
    return PACKAGE / in_wheel if (PACKAGE / in_wheel).is_dir() else PACKAGE.parent / name


def sources() -> Path:
    return shipped("web", "web/sources")


def cache_folder() -> Path:
    return platformdirs.user_cache_path("tfsh", appauthor=False) / "web"


def files_under(folder: Path) -> dict[str, bytes]:
    """Without hidden files and Python's caches."""
    paths = (file.relative_to(folder) for file in sorted(folder.rglob("*")) if file.is_file())
    shown = (path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts))
    return {path.as_posix(): (folder / path).read_bytes() for path in shown}


class Toolbox:
    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say
        self._cache = cache_folder() / "stages"
        self._cache.mkdir(parents=True, exist_ok=True)
        self._node = _program("node")
        self._manifests = {name: (sources() / name).read_bytes() for name in ("package.json", "package-lock.json")}
        self._packages = self._folder("npm", digest(self._manifests["package-lock.json"]), self._install_packages)
        self.pyodide = self._packages / "node_modules" / "pyodide"
        wheels = self._folder("wheels", digest((sources() / "wheels.txt").read_bytes()), self._download_wheels)
        self.wheels = sorted(wheels.glob("*.whl"))
        # It changes with every third party's version.
        self.edition = f"{self._packages.name} {wheels.name}".encode()

    def recall(self, stage: str, key: str) -> bytes | None:
        path = self._cache / f"{stage}-{key}"
        try:
            os.utime(path)
            return path.read_bytes()
        except FileNotFoundError:
            return None

    def keep(self, stage: str, key: str, data: bytes) -> bytes:
        with tempfile.NamedTemporaryFile(dir=self._cache, delete=False) as draft:
            draft.write(data)
        os.replace(draft.name, self._cache / f"{stage}-{key}")
        return data

    def cached(self, stage: str, inputs: Sequence[bytes], make: Callable[[], bytes]) -> bytes:
        key = digest(self.edition, *inputs)
        return self.recall(stage, key) or self.keep(stage, key, make())

    def sweep(self) -> None:
        """Delete what no build has used for a month, and all but the latest results of each stage."""
        seen: Counter[str] = Counter()
        with contextlib.suppress(OSError):  # Another build may be sweeping too.
            for entry in sorted(os.scandir(self._cache), key=lambda entry: -entry.stat().st_mtime):
                stage = entry.name.partition("-")[0]
                seen[stage] += stage != ONE_OF_MANY
                if seen[stage] > _MOST_KEPT or entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    (shutil.rmtree if entry.is_dir() else os.remove)(entry.path)

    def run(self, script: str, files: Files, *arguments: str) -> dict[str, bytes]:
        """Run a script of web/steps/ in a folder that holds these files, and give those that it writes in out/."""
        # Below the packages, where Node finds them before any others.
        with tempfile.TemporaryDirectory(dir=self._packages) as scratch:
            for name, data in {**files, **files_under(sources() / "steps")}.items():
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).write_bytes(data)
            Path(scratch, "out").mkdir()
            _call([self._node, script, *arguments], Path(scratch), "the site could not be built", _GET_NODE)
            return files_under(Path(scratch, "out"))

    def _folder(self, stage: str, key: str, fill: Callable[[Path], None]) -> Path:
        """It gets its name only once it is whole, so another build never sees half of it."""
        folder = self._cache / f"{stage}-{key}"
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=self._cache) as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                fill(draft)
                try:
                    draft.rename(folder)
                except OSError:
                    if not folder.is_dir():
                        raise
        os.utime(folder)
        return folder

    def _install_packages(self, folder: Path) -> None:
        npm = _program("npm")
        self.say("downloading Pyodide and the editor with npm")
        for name, data in self._manifests.items():
            (folder / name).write_bytes(data)
        command = [npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
        _call(command, folder, "npm could not download the site's packages", _GET_ONLINE)

    def _download_wheels(self, folder: Path) -> None:
        self.say("downloading NumPy and the other libraries with pip")
        command = [*_pip(), "download", "-q", "--no-deps", "--require-hashes", *_WHEEL_TAGS]
        failure = "pip could not download the site's libraries"
        _call([*command, "-r", str(sources() / "wheels.txt")], folder, failure, _GET_ONLINE)


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    message = f"building the site needs Node.js and its npm, and `{name}` is not installed"
    raise TfshRuntimeError("not-supported", message, help=_GET_NODE)


def _pip() -> list[str]:
    """An environment that uv or pipx made has no pip of its own."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if found := shutil.which("pip3") or shutil.which("pip"):
        return [found]
    advice = f"install it with: {sys.executable} -m ensurepip"
    raise TfshRuntimeError("not-supported", "building the site needs pip, which is not installed", help=advice)


def _call(command: Sequence[str], folder: Path, failure: str, advice: str) -> None:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
        last_words = "".join(f"\n  {line[:200]}" for line in said[-12:])
        raise TfshRuntimeError("not-supported", f"{failure}:{last_words}", help=advice)
