"""Installs in.zip, loads tfsh's grammar, and gives what that leaves in the cache folder."""

import importlib
import os
import zipfile
from pathlib import Path

with zipfile.ZipFile("in.zip") as given:
    given.extractall("/")
importlib.invalidate_caches()
importlib.import_module("tfsh.lang.syntax.grammar").grammar()

with zipfile.ZipFile("out/out.zip", "w") as made:
    for file in Path(os.environ["XDG_CACHE_HOME"]).rglob("*"):
        if file.is_file():
            made.writestr(str(file.relative_to("/")), file.read_bytes())
