"""Write docs/functions.md and docs/commands.md from the tables that `help` reads."""

import inspect
from pathlib import Path

from tfsh.api import open_workspace
from tfsh.catalog import Constant
from tfsh.display import manual
from tfsh.display.plain import PlainOutput
from tfsh.lang import library

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Written by scripts/make_reference.py. Edit the docstrings, and run it again. -->"


def functions() -> str:
    parts = [
        NOTICE,
        "# Functions",
        "Graph functions have TensorFlow 1.13's names, parameters and defaults. `tf.` is optional, and so are\n"
        "`nn.`, `math.`, `train.` and `test.`. At the prompt, `help NAME` adds an example.",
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


PAGES = {"functions.md": functions, "commands.md": commands}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), encoding="utf-8")
