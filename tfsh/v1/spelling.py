"""Respells the code in a diagnostic as Python. It is written once, in the language, between backticks.

Each piece is parsed, and only the forms that Python lacks are rewritten. The program's own names and text stay.
"""

from __future__ import annotations

import builtins
import functools
import re

from tfsh.catalog import Command, gather
from tfsh.errors import AddFeed, Diagnostic, Edit, InsertBefore, RenameArgument, Source, Suggestion, TfshError
from tfsh.graph import dtypes
from tfsh.lang.library import find
from tfsh.lang.syntax.parser import parse
from tfsh.lang.syntax.scanner import reserved_words
from tfsh.lang.syntax.tree import Node
from tfsh.v1 import paths
from tfsh.v1.vocabulary import Vocabulary

AT_THE_PROMPT = " (at the prompt of `tfsh -i FILE`)"

_LITERALS = {"true": "True", "false": "False", "none": "None", "?": "None"}
_FORMS = {"const": "constant", "placeholder": "placeholder", "var": "Variable"}
_SHORT_NAMES = {
    "sgd": "train.GradientDescentOptimizer",
    "adam": "train.AdamOptimizer",
    **{dtype.short: dtype.name for dtype in dtypes.ALL},
}
_UNSTARTED = "[v for v in {tf}.global_variables() if not {sess}.run({tf}.is_variable_initialized(v))]"


class _OnlyAtThePrompt(Exception):
    """The code holds a command or a function that Python has nothing for."""


def in_python(found: Diagnostic) -> Diagnostic:
    spelling = Spelling(Vocabulary(found.span), found.message)
    return found._replace(
        message=spelling.literals(found.message),
        help=spelling.prose(found.help),
        notes=tuple(map(spelling.prose, found.notes)),
        suggestion=found.suggestion and spelling.suggestion(found.suggestion),
    )


class Spelling:
    def __init__(self, words: Vocabulary, message: str = "") -> None:
        self.words = words
        self._quoted = set(message.split("`")[1::2])  # what the message quotes is the program's
        self._text = ""

    def literals(self, message: str) -> str:
        """A message quotes names, of nodes too, so only the words for true, false and none are the language's."""
        pieces = message.split("`")
        pieces[1::2] = [each if each in self.words.bound else _LITERALS.get(each, each) for each in pieces[1::2]]
        return "`".join(pieces)

    def prose(self, text: str) -> str:
        pieces, needs_prompt = text.split("`"), AT_THE_PROMPT not in text
        for index in range(1, len(pieces) - 1, 2):
            piece = pieces[index]
            try:
                is_own = piece in self._quoted and piece.isidentifier() and piece not in _LITERALS
                pieces[index] = piece if is_own else self.code(piece)
            except _OnlyAtThePrompt:
                pieces[index + 1] = AT_THE_PROMPT * needs_prompt + pieces[index + 1]
                needs_prompt = False
        return "`".join(pieces)

    def suggestion(self, given: Suggestion) -> Suggestion | None:
        try:
            edits = [self._edit(edit) for edit in given.edits]
        except _OnlyAtThePrompt:
            return None
        if "np" not in self.words.bound and any(re.search(r"\bnp\.", str(edit[-1])) for edit in edits):
            edits.insert(0, InsertBefore(edits[0].where, "import numpy as np"))
        return given._replace(edits=tuple(edits))

    def _edit(self, edit: Edit) -> Edit:
        if isinstance(edit, RenameArgument):
            return edit
        edit = edit._replace(code=self.code(edit.code, is_value=True))
        return edit._replace(key=self.code(edit.key)) if isinstance(edit, AddFeed) else edit

    def code(self, text: str, *, is_value: bool = False) -> str:
        """The same code in Python. What is not the language's, such as ``axis=`` or a shell's command, stays."""
        if text in self.words.bound and text not in ("init", "reset"):
            return text
        alone = {"run": f"{self.words.session}.run", "feed": "feed_dict"}
        if text in alone or text in _FORMS:
            return alone.get(text) or f"{self.words.tf}.{_FORMS[text]}"
        if re.match(r"\w+=[^=]", text) and (called := self.code(f"_({text})")).startswith("_("):
            return called[2:-1]  # arguments, without their call
        if re.fullmatch(r"(if|while) \(.*\)", text):
            return self.code(f"{text} {{ ... }}").removesuffix(" ...")
        self._text = f"run _ {text}" if text.startswith("feed ") else text
        if (tree := self._parsed(self._text)) is None:
            return text
        if text.startswith("feed "):
            return self._feeds(next(node for node in tree.walk() if node.type == "run"))
        if (is_value and text.isidentifier()) or text in _SHORT_NAMES:
            return self._path(text) or self._spelt(tree)
        return text[: tree.start] + self._spelt(tree) + text[tree.end :] if tree.children else text

    def _parsed(self, text: str) -> Node | None:
        # Python lets a program call a tensor `var`. Blanks of the same length keep the places of the other words.
        own = self.words.bound & {*reserved_words(), *commands()}
        masked = re.sub(r"\w+", lambda word: "_" * len(word[0]) if word[0] in own else word[0], text)
        for attempt in (text, masked):
            try:
                return parse(Source(attempt), commands())
            except TfshError:
                continue
        return None

    def _written(self, node: Node) -> str:
        return self._text[node.start : node.end]

    def _spelt(self, node: Node, is_used: bool = False) -> str:
        """`is_used` says that a name stands where one of the library's would: it is called, or has an attribute."""
        text, kind = self._written(node), node.type
        if kind in ("literal", "DTYPE"):
            return text if text in self.words.bound else _LITERALS.get(text) or self._path(text) or text
        if kind == "NAME":
            if is_used and not self._path(text) and find(text) and text not in {*self.words.bound, *dir(builtins)}:
                raise _OnlyAtThePrompt  # a function of the language alone, such as `load`
            return (self._path(text) if is_used or text.isupper() else "") or text
        if kind == "string" or (kind in ("call", "attribute") and self.words.has_written(text)):
            return text
        if kind in _FORMS:
            return self._form(node)
        if kind in ("run", "command", "block", "print"):
            return str(getattr(self, f"_{kind}")(node))
        if kind == "attribute":
            owner = node.children[0]
            is_path = bool(self._path(text))
            return self._path(text) if is_path else self._spelt(owner) + self._text[owner.end : node.end]
        parts, position = [], node.start
        for index, child in enumerate(node.children):
            gap, before = self._text[position : child.start], node.children[0]
            is_function = kind in ("keyword", "assign") and index == 1 and self._written(before) == "activation"
            spelt = self._spelt(child, is_function or (kind == "call" and index == 0))
            gap = gap.replace(" catch ", "\nexcept Exception as " if child.type == "NAME" else "\nexcept Exception")
            is_bare = child.type == "group" and child.children[0].type == "run"
            parts += [gap.rstrip() if child.type == "block" else gap, spelt[1:-1] if is_bare else spelt]
            position = child.end
        return "".join([*parts, self._text[position : node.end]])

    def _path(self, name: str) -> str:
        """TensorFlow's path for a name of the library, unless the name is the program's or Python's own."""
        root, _, rest = name.partition(".")
        if root in ("tf", "np"):
            return f"{self.words.tf if root == 'tf' else self.words.np}.{rest}" if rest else ""
        if root in (self.words.bound if rest or root.isupper() else self.words.defined):
            return ""
        path = _SHORT_NAMES.get(name) or ("" if hasattr(builtins, root) else _shortest_paths().get(name))
        return f"{self.words.tf}.{path}" if path else ""

    def _form(self, node: Node) -> str:
        values = [self._spelt(child) for child in node.children if child.type not in ("type", "option")]
        keys = ("", "") if node.type == "placeholder" else ("dtype=", "shape=")
        stated = [key + self._spelt(part) for key, part in zip(keys, node.items("type"), strict=False)]
        arguments = [*values, *stated, *map(self._spelt, node.all("option"))]
        return f"{self.words.tf}.{_FORMS[node.type]}({', '.join(arguments)})"

    def _run(self, node: Node) -> str:
        fetches = [self._spelt(each) for each in (*node.items("fetches"), *node.items("run_targets"))]
        arguments = [fetches[0] if len(fetches) == 1 else f"[{', '.join(fetches)}]", self._feeds(node)]
        return f"{self.words.session}.run({', '.join(filter(None, arguments))})"

    def _feeds(self, run: Node) -> str:
        entries = [
            ": ".join(map(self._spelt, each.children)) if each.type == "pair" else f"**{self._spelt(each)}"
            for each in run.items("feeds")
        ]
        return f"feed_dict={{{', '.join(entries)}}}" if entries else ""

    def _command(self, node: Node) -> str:
        tf, session, word = self.words.tf, self.words.session, self._written(node.children[0])
        if word == "init" and len(node.children) > 1:
            return f"{session}.run({tf}.variables_initializer({_UNSTARTED.format(tf=tf, sess=session)}))"
        if word == "init":
            return f"{session}.run({tf}.global_variables_initializer())"
        if word == "reset":
            return f"{tf}.reset_default_graph()"
        raise _OnlyAtThePrompt

    def _block(self, node: Node) -> str:
        statements = [self._spelt(each) for each in node.children if not each.type.isupper()]
        return f": {'; '.join(statements) or 'pass'}"

    def _print(self, node: Node) -> str:
        return f"print({', '.join(self._spelt(each) for each in node.children if each.type != 'PRINT_CALL')})"


@functools.cache
def commands() -> dict[str, Command]:
    """The language's commands, which its parser must know."""
    return {word: each for each in gather(Command, "tfsh.commands") for word in each.words}


@functools.cache
def _shortest_paths() -> dict[str, str]:
    """For each ending of a path, such as ``relu`` or ``layers.dense``, the shortest path that has it."""
    found: dict[str, str] = {}
    for path in sorted(paths.of_values(True), key=lambda path: (path.count("."), len(path), path)):
        parts = path.split(".")
        for start in range(len(parts)):
            found.setdefault(".".join(parts[start:]), path)
    return found
