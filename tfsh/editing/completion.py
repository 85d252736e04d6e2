"""What Tab offers: names, commands, functions, attributes, keyword arguments, feeds, help topics and paths."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from inspect import Parameter

from tfsh.catalog import Function
from tfsh.display.brief import short_name
from tfsh.display.listing import kind_of, type_of
from tfsh.display.manual import every_topic, first_sentence
from tfsh.display.usage import default_text
from tfsh.editing.cursor import open_brackets, open_call, statement_so_far, value_before
from tfsh.errors import TfshError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Node as GraphNode
from tfsh.graph.nodes import Operation, Tensor, operation_of
from tfsh.graph.walks import ancestors
from tfsh.lang import library
from tfsh.lang.attributes import attribute_names
from tfsh.lang.syntax.scanner import reserved_words, tokens
from tfsh.lang.syntax.tree import Node
from tfsh.runtime.fetches import flatten
from tfsh.workspace import Workspace

# What to insert, and a few words about it.
Offer = tuple[str, str]

_MOST_OFFERS = 500
_TAKE_NODE_NAMES = ("run", "trace", "step", "profile", "get_tensor_by_name", "get_operation_by_name")
_VALUE_ENDS = ("NAME", "NUMBER", "STRING", "RPAR", "RSQB", "RBRACE")


def complete(workspace: Workspace, before: str, after: str = "") -> tuple[str, list[Offer]]:
    """The part of a word that stands before the cursor, and what may take its place."""
    last = [*tokens(before)][-1:]
    if last and last[0].type == "COMMENT":
        return "", []
    if last and last[0].type == "OPEN_STRING":
        word, offers = _in_string(workspace, statement_so_far(workspace, before), last[0].text.lstrip("\"'"))
    elif topic := re.fullmatch(r"\s*help\s+(\S*)", before.rpartition("\n")[2]):
        word, offers = topic[1], iter(every_topic(workspace.commands).items())
    else:
        word = re.findall(r"\w*\Z", before[-200:])[0]
        offers = _in_code(workspace, before.removesuffix(word), word, after)
    found: dict[str, str] = {}
    for text, remark in offers:
        if text.startswith(word) and len(found) < _MOST_OFFERS:
            found.setdefault(text, remark)
    return word, list(found.items())


def _in_code(workspace: Workspace, before: str, word: str, after: str) -> Iterator[Offer]:
    # The word's first letter tells a command from a name: `plot x` against `plot = x`.
    statement = statement_so_far(workspace, before + "_")[:-1]
    if statement and statement[-1].text == ".":
        yield from _attributes(workspace, statement[:-1], word)
        return
    feeds = [offer for offer in _feeds(workspace, statement, after) if offer[0].startswith(word)]
    if feeds:
        yield from feeds
        return
    if word or not statement or statement[-1].type not in _VALUE_ENDS:
        for name in sorted(name for name in workspace.names if name.startswith(word)):
            yield name, _about(workspace.names[name])
    yield from _keywords(workspace, statement)
    if not statement:
        for name, command in sorted(workspace.commands.items()):
            yield name, first_sentence(command.call.__doc__)
    if statement and statement[-1].text == "placeholder":
        yield from ((dtype.short, dtype.name) for dtype in dtypes.ALL)
    elif word:
        yield from ((keyword, "keyword") for keyword in reserved_words())
        yield from ((dtype.short, dtype.name) for dtype in dtypes.ALL)
        yield from _from_library("", word)


def _about(value: object) -> str:
    return f"{kind_of(value)} {type_of(value)}".strip()


def _from_library(path: str, word: str) -> Iterator[Offer]:
    for name in library.names_under(path):
        if name.startswith(word) and (word or not name.startswith("_")):
            entry = library.find(f"{path}.{name}" if path else name)
            yield name, first_sentence(entry.call.__doc__) if isinstance(entry, Function) else ""


def _attributes(workspace: Workspace, before: Sequence[Node], word: str) -> Iterator[Offer]:
    owner = value_before(workspace, before)
    if isinstance(owner, library.Namespace):
        yield from _from_library(owner.path, word)
    elif owner is not library.MISSING:
        yield from ((name, "") for name in sorted(attribute_names(owner)))
        if isinstance(hidden := workspace.machine.library.get(before[-1].text), library.Namespace):
            yield from _from_library(hidden.path, word)


def _keywords(workspace: Workspace, statement: Sequence[Node]) -> Iterator[Offer]:
    call = open_call(workspace, statement)
    if call is None or (call.command and call.command.takes == "run"):
        return
    brackets, last = open_brackets(statement), statement[-1]
    if call.command is None and (last.text not in ("(", ",") or statement[brackets[-1]].text != "("):
        return
    if call.command and (brackets or not (last.text == "," or last.type in _VALUE_ENDS or len(statement) == 1)):
        return
    for index, each in enumerate(call.signature.parameters.values()):
        is_open = each.kind is Parameter.POSITIONAL_OR_KEYWORD and index >= call.position and not call.command
        if (is_open or each.kind is Parameter.KEYWORD_ONLY) and each.name not in call.given:
            yield f"{each.name}=", "" if each.default is Parameter.empty else f"default {default_text(each.default)}"


def _feeds(workspace: Workspace, statement: Sequence[Node], after: str) -> Iterator[Offer]:
    """Where a feed's key is due: the placeholders that the fetches and targets need, less those already fed."""
    words = [token.text for token in statement]
    if "feed" not in words or not (words[-1] in ("feed", ",") or statement[-1].type in _VALUE_ENDS):
        return
    start = len(words) - 1 - words[::-1].index("feed")
    if open_brackets(statement[start:]) or "do" in words[start:]:
        return
    rest = [*statement[start:], *tokens(after.partition("\n")[0])]
    keys = [key for key, mark in zip(rest, rest[1:], strict=False) if mark.text == "="]  # noqa: RUF007
    targets = next((rest[index:] for index, token in enumerate(rest) if token.text == "do"), [])
    fed = {node for node in _nodes_named(workspace, keys) if isinstance(node, Tensor)}
    first = max((index for index in range(start) if words[index] in _TAKE_NODE_NAMES), default=0)
    roots = map(operation_of, _nodes_named(workspace, [*statement[first + 1 : start], *targets]))
    for op in ancestors(roots, fed):
        if op.kind.is_placeholder and (tensor := op.outputs[0]) not in fed:
            is_bound = workspace.names.get(short_name(tensor)) is tensor
            yield f"{tensor.alias}=" if is_bound else f'"{tensor.name}"=', f"placeholder {tensor.type_text}"


def _nodes_named(workspace: Workspace, written: Sequence[Node]) -> Iterator[GraphNode]:
    for token in written:
        if token.type == "NAME":
            with contextlib.suppress(TfshError):  # A list may hold itself.
                yield from (each for each in flatten(workspace.names.get(token.text)) if isinstance(each, GraphNode))
        elif token.type == "STRING":
            op = workspace.context.graph.by_name.get(token.text[1:-1].partition(":")[0])
            yield from (op.outputs or (op,)) if isinstance(op, Operation) else ()


def _in_string(workspace: Workspace, statement: Sequence[Node], typed: str) -> tuple[str, Iterator[Offer]]:
    words = {token.text for token in statement}
    if words.isdisjoint(_TAKE_NODE_NAMES):
        folder, separator, word = typed.rpartition("/")
        return word, _paths(workspace, folder + separator, word)
    ops = workspace.context.graph.operations
    if "get_operation_by_name" in words:
        return typed, ((op.name, op.type) for op in ops)
    return typed, ((each.name, each.type_text) for op in ops for each in op.outputs)


def _paths(workspace: Workspace, folder: str, word: str) -> Iterator[Offer]:
    with contextlib.suppress(OSError, TfshError), os.scandir(workspace.context.files.readable(folder or ".")) as found:
        for entry in sorted(found, key=lambda entry: entry.name):
            if entry.name.isprintable() and (word or not entry.name.startswith(".")):
                yield entry.name + "/" * entry.is_dir(), ""
