"""The topics of `help`, as Markdown. Commands, functions and op types describe themselves.

Keywords and concepts are the pages in ``tfsh/manual``. A page's heading lists the words that lead to it.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tfsh.advice.explanations import page_names
from tfsh.catalog import Command, Function
from tfsh.display.markdown import fenced
from tfsh.display.usage import call_usage, command_usage
from tfsh.display.view import text_of
from tfsh.graph.arguments import signature_of
from tfsh.graph.opdef import OpDef
from tfsh.lang import library
from tfsh.ops.table import op_table

_FOLDER = Path(__file__).parent.parent / "manual"
# The titles under which functions are listed, with the modules and namespaces that belong to each.
_GROUPS = {
    "Sources": ("sources", "conversion", "fills", "ranges", "plumbing"),
    "Random numbers": ("distributions", "seeds", "candidates"),
    "Arithmetic": ("arithmetic", "unary", "angles", "special", "imported_arithmetic", "casts", "clipping"),
    "Logic": ("logic", "numerics", "assertions"),
    "Reductions": ("reductions", "scans", "search", "segments", "segment_kinds", "statistics"),
    "Matrices": ("matrices", "linear_algebra", "diagonals", "contractions", "einsum", "factorizations", "bases"),
    "Shapes": ("shapes", "arranging", "padding", "joins", "splits", "indexing", "gathers", "selections"),
    "Sparse tensors": ("sparse", "sparse_products"),
    "Strings": ("strings", "printing"),
    "Variables": ("variables", "variable", "variable_scopes", "storage", "row_updates", "flow"),
    "Initializers": ("initializers",),
    "Graphs and sessions": ("graph", "scopes", "collections", "session", "sessions", "config", "logging."),
    "Networks": (
        "activations",
        "softmax",
        "biases",
        "convolution",
        "pooling",
        "cross_entropy",
        "embeddings",
        "sampled_losses",
        "nn.",
    ),
    "Layers and losses": ("layers.", "losses.", "layers/"),
    "Metrics": ("metrics/",),
    "Training": ("gradients", "custom_gradients", "training/", "slices", "train."),
    "Saving and restoring": ("saver", "checkpoints", "graph_files", "importing"),
    "Control flow": ("callbacks", "control_flow", "cases", "loops", "folds", "tensor_array"),
    "Recurrent networks": ("base", "cells", "wrappers", "dynamic", "static", "sequence_losses", "sequences"),
    "Input": ("input/", "records", "example_messages"),
    "Images": ("image/",),
    "Summaries": ("summary.",),
    "Other graph functions": (),
    "Built-ins and data": ("builtins.",),
    "NumPy": ("np.",),
}


class ManualPage(NamedTuple):
    kind: str  # "concept" or "keyword"
    words: tuple[str, ...]
    body: str


@functools.cache
def pages() -> tuple[ManualPage, ...]:
    found = []
    for path in sorted(_FOLDER.glob("*/*.md")):
        heading, _, body = path.read_text(encoding="utf-8").partition("\n")
        found.append(ManualPage(path.parent.name.removesuffix("s"), tuple(heading[2:].split(", ")), body.strip()))
    return tuple(found)


def first_sentence(text: str | None) -> str:
    paragraph = " ".join((text or "").strip().partition("\n\n")[0].split())
    return paragraph.partition(". ")[0].removesuffix(".")


def every_topic(commands: Mapping[str, Command]) -> dict[str, str]:
    """Each word that `help` knows, with what kind of thing it is."""
    topics = {word: page.kind for page in pages() for word in page.words}
    topics |= dict.fromkeys(page_names(), "error or warning") | dict.fromkeys(commands, "command")
    for path, entry in library.table().items():
        if isinstance(entry, Function):
            topics.setdefault(spelling(path), "function")
    return dict(sorted((dict.fromkeys(op_table(), "op type") | topics).items()))


def spelling(path: str) -> str:
    """The way to write a path in a program: with `tf.` only where a built-in has the same name."""
    short = path.removeprefix("tf.").removeprefix("builtins.")
    return f"tf.{short}" if not path.startswith("builtins.") and f"builtins.{short}" in library.table() else short


def function_usage(entry: Function) -> str:
    name, signature = spelling(entry.paths[0]), signature_of(entry.call)
    return text_of(call_usage(name, signature)) if signature else f"{name}(...)"


def other_spellings(entry: Function | Command) -> str:
    others = entry.words[1:] if isinstance(entry, Command) else [spelling(path) for path in entry.paths[1:]]
    return f"Also written {', '.join(f'`{each}`' for each in others)}." if others else ""


def function_page(entry: Function) -> str:
    return _page(function_usage(entry), entry)


def command_page(command: Command) -> str:
    return _page(text_of(command_usage(command.words[0], command)), command)


def _page(usage: str, entry: Function | Command) -> str:
    parts = [f"`{usage}`", inspect.getdoc(entry.call), other_spellings(entry), fenced(entry.example)]
    return "\n\n".join(filter(None, parts))


def op_page(op_def: OpDef) -> str:
    """What a student asks of an op type. Its OpDef message follows this on the screen."""
    inputs, _, outputs = (part.strip() for part in op_def.signature.partition("->"))
    usage = f"`{op_def.name}({inputs}){' -> ' if outputs else ''}{outputs}`"
    if op_def.gradient is None:
        gradient = "It has no gradient."
    else:
        gradient = "Gradients pass through it." if op_def.gradient else "Gradients stop here."
    example = fenced(op_def.example) if op_def.example else "No function builds it: it comes with imported graphs."
    return "\n\n".join([usage, f"{op_def.summary} {gradient}", *_derivatives(op_def), example])


def _derivatives(op_def: OpDef) -> list[str]:
    formulas = op_def.derivatives(op_def.defaults)
    if not formulas:
        return []
    rules = [f"- `d loss / d {x.name} = {rule}`" for x, rule in zip(op_def.inputs, formulas, strict=False) if rule]
    count = ", and `n` is the number of elements in each mean" * (" n" in formulas[0])
    return [f"Its derivative, where `grad` is `d loss / d {op_def.outputs[0].name}`{count}:", "\n".join(rules)]


def function_groups() -> dict[str, list[Function]]:
    """Every function, under a title."""
    groups: dict[str, list[Function]] = {}
    for entry in library.entries():
        if isinstance(entry, Function):
            groups.setdefault(_group_of(entry), []).append(entry)
    return {title: sorted(groups[title], key=lambda entry: entry.paths[0]) for title in _GROUPS if title in groups}


def _group_of(entry: Function) -> str:
    """By the folder or the module that defines it, or else by the namespace of its usual path."""
    folder, module = entry.call.__module__.split(".")[-2:]
    for key in (f"{folder}/", module, entry.paths[0].partition(".")[0] + "."):
        for title, keys in _GROUPS.items():
            if key in keys:
                return title
    return "Other graph functions"
