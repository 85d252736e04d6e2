"""Puts the site together.

All but index.html, the service worker and the licences lie in files/, under names that say their contents' digest.
So a page can only ever get the files of its own build, and a browser fetches only those that have changed.
"""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path

from tfsh.catalog import Command
from tfsh.runtime.writing import cannot_write
from tfsh.web.site import python_files
from tfsh.web.site.folder import SiteFolder, stamped
from tfsh.web.site.notices import notices
from tfsh.web.site.packs import Files, digest, pack, squeeze
from tfsh.web.site.toolbox import PACKAGE, Toolbox, cache_folder, files_under, shipped, sources


def build_site(folder: Path, course: Path | None, commands: Mapping[str, Command], say: Callable[[str], None]) -> int:
    """Gives the site's size in bytes. A wrong folder or course is refused before anything is downloaded."""
    target = SiteFolder(folder)
    lessons = {} if course is None else python_files.students_course(course, commands)
    try:
        toolbox = Toolbox(say)
        standard = python_files.standard_library(toolbox)
        packs = {"libraries": python_files.libraries(toolbox), "tfsh": python_files.package(toolbox)}
        wasm = toolbox.cached("wasm", [], lambda: squeeze((toolbox.pyodide / "pyodide.asm.wasm").read_bytes()))
        bundles = toolbox.run("bundle.mjs", _page_sources())
        licences = notices(bundles["packages.txt"].decode(), toolbox.wheels)
        toolbox.sweep()
    except OSError as fault:
        raise cannot_write(Path(fault.filename or cache_folder()), fault) from None
    if lessons:
        packs["course"] = pack(lessons)
    template = (sources() / "index.html").read_text(encoding="utf-8")
    files = lay_out(template, bundles, wasm, standard, packs) | {"licences.txt": licences.encode()}
    target.update(files)
    return sum(map(len, files.values()))


def lay_out(template: str, bundles: Files, wasm: bytes, standard: bytes, packs: Files) -> dict[str, bytes]:
    # A host may take a name in .gz for a hint to unpack the file on its way.
    squeezed = {"worker": squeeze(bundles["worker.js"]), "pyodide": wasm, "python": standard, **packs}
    parts = {f"{name}.bin": data for name, data in squeezed.items()}
    parts |= {name: bundles[name] for name in ("page.js", "page.css")}
    paths = {name: stamped(name, data) for name, data in parts.items()}
    frame = bundles["frame.js"].decode()
    # web/src/engine/site.ts describes these.
    facts = {
        "build": digest(template.encode(), frame.encode(), *(path.encode() for path in paths.values())),
        "sizes": {paths[name]: len(data) for name, data in parts.items()},
        "worker": paths["worker.bin"],
        "wasm": paths["pyodide.bin"],
        "standard": paths["python.bin"],
        "packs": [paths[f"{name}.bin"] for name in packs],
        "frame": _frame(frame),
    }
    data = json.dumps(facts).replace("<", "\\u003c")
    head = [
        _policy(_page_rules(frame)),
        f'<script type="application/json" id="tfsh-site">{data}</script>',
        f'<link rel="stylesheet" href="{paths["page.css"]}">',
        f'<script type="module" src="{paths["page.js"]}"></script>',
    ]
    index = template.replace("<!--head-->", "\n".join(head)).encode()
    return {paths[name]: data for name, data in parts.items()} | {"sw.js": bundles["sw.js"], "index.html": index}


def _page_sources() -> dict[str, bytes]:
    folders = {"src": sources() / "src", "screen": PACKAGE / "display" / "screen"}
    folders["examples"] = shipped("examples", "examples")
    return {f"{place}/{name}": data for place, at in folders.items() for name, data in files_under(at).items()}


def _page_rules(frame: str) -> list[str]:
    """The frame and its worker inherit these rules, so whatever they need is allowed here too."""
    return [
        f"script-src 'self' {_scripts(frame)}",
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "connect-src 'self' blob:",
        "worker-src 'self' blob:",
    ]


def _frame(script: str) -> str:
    """The document that holds the worker. A blob is the only thing that either can fetch."""
    rules = [f"script-src {_scripts(script)}", "connect-src blob:", "worker-src blob:"]
    return f"<!doctype html>{_policy(rules)}<script>{script}</script>"


def _scripts(frame: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(frame.encode()).digest()).decode()}' 'wasm-unsafe-eval'"


def _policy(rules: list[str]) -> str:
    whole = "; ".join(["default-src 'none'", *rules, "form-action 'none'", "base-uri 'none'"])
    return f'<meta http-equiv="Content-Security-Policy" content="{whole}">'
