"""Write docs/functions.md and docs/commands.md from the tables that `help` reads, and the index of the library."""

import inspect
from pathlib import Path

from tfsh.api import COMMANDS_IN, open_workspace
from tfsh.catalog import INDEX_FILE, Command, Constant, Function, PythonName, held_by, modules_of
from tfsh.display import manual
from tfsh.display.plain import PlainOutput
from tfsh.lang import library
from tfsh.tf import names

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by scripts/make_reference.py. Edit the docstrings, and run it again. -->"


def functions() -> str:
    parts = [
        NOTICE,
        "# Functions",
        "Graph functions have TensorFlow 1.13's names, parameters and defaults. In the language, `tf.` and\n"
        "[some other prefixes](language.md#functions-and-attributes) are optional. At the prompt, `help NAME` adds an\n"
        "example.",
    ]
    for title, entries in manual.function_groups().items():
        items = []
        for entry in entries:
            text = " ".join(f"{inspect.getdoc(entry.call)} {manual.other_spellings(entry)}".split())
            items.append(f"- `{manual.function_usage(entry)}`\\\n  {text}")
        parts += [f"## {title}", "\n".join(items)]
    constants = sorted(entry.path for entry in library.entries() if isinstance(entry, Constant))
    return "\n\n".join([*parts, "## Constants", " ".join(f"`{path}`" for path in constants)]) + "\n"


def commands() -> str:
    table = sorted({each.words[0]: each for each in open_workspace(PlainOutput()).commands.values()}.items())
    parts = [
        NOTICE,
        "# Commands",
        "A statement is a command when it starts with one of these words. Values are separated by commas, and\n"
        "options are written `key=value`. At the prompt, `help WORD` shows the same text.",
        " ".join(f"[`{word}`](#{word})" for word, _ in table),
    ]
    for word, command in table:
        parts += [f"## {word}", manual.command_page(command)]
    return "\n\n".join(parts) + "\n"


def homes(kinds, packages) -> dict[str, str]:
    """For each path, the module to load: of those that hold its mark, the one that completes it or else defines it."""
    holders = {}
    for module in (module for package in packages for module in modules_of(package)):
        for entry in held_by(module):
            for path in entry.paths if isinstance(entry, kinds) else ():
                defined_in = getattr(entry[1], "__module__", None)
                holders.setdefault(path, {})[module] = (module == defined_in, module == "tfsh.tf.methods")
    found = {path: max(ranks, key=ranks.get) for path, ranks in holders.items()}
    for path, module in list(found.items()):
        if module in holders.get(owner := path.rpartition(".")[0], ()):  # as `Dataset.range` is given to its class
            found[owner] = module
    return found


def index() -> str:
    both = homes(Function | Constant, names.MARKED_IN)
    host = {path: home for path, home in homes(Function | Constant, library.HOST_MODULES).items() if path not in both}
    python, words, lines = homes(PythonName, names.MARKED_IN), homes(Command, COMMANDS_IN), {}
    for part, found in {"both": both, "python": python, "language": host, "commands": words}.items():
        for path, module in found.items():
            lines.setdefault(f"{part} {module}", []).append(path)
    notice = "# Written by scripts/make_reference.py: a part of the index, a module, and the paths that it marks.\n"
    return notice + "".join(f"{head} {' '.join(paths)}\n" for head, paths in lines.items())


PAGES = {"functions.md": functions, "commands.md": commands}

if __name__ == "__main__":
    Path(INDEX_FILE).write_text(index(), encoding="utf-8")
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), encoding="utf-8")
