"""Errors about a name that is not bound, or that is used as what it is not."""

from __future__ import annotations

import re

from tfsh.catalog import Command
from tfsh.errors import InsertBefore, Replace, Span, TfshError, TfshNameError, TfshSyntaxError, TfshTypeError
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation
from tfsh.graph.wording import nearest
from tfsh.lang.hints.elsewhere import OTHER_FRAMEWORKS, PYTHON, instead_of_tensorflow
from tfsh.lang.host.kinds import SYMBOLIC, describe
from tfsh.lang.library import names_under, table
from tfsh.lang.scope import Scope
from tfsh.lang.syntax.habits import feeds_rewritten
from tfsh.lang.syntax.python_only import AS_PYTHON
from tfsh.lang.syntax.scanner import reserved_words
from tfsh.lang.syntax.tree import Node

FILE_ENDING = r"\.(csv|tsv|txt|np[yz]|gz|pb|pbtxt|tfs|svg|png)"


class _UnboundLocalError(TfshNameError):
    kind = "UnboundLocalError"


def unknown_name(scope: Scope, node: Node) -> TfshError:
    word, span = node.text, scope.span(node)
    if scope.depth_of(word) is not None:
        message = f"`{word}` is local to this function, which binds it, and it has no value yet"
        advice = f"bind `{word}` first; to change the shell's `{word}`, pass it in and return the new value"
        return _UnboundLocalError("unknown-name", message, span=span, help=advice)
    yours = [*scope.machine.names, *(name for names in scope.locals for name in names)]
    if re.fullmatch(FILE_ENDING, dotted_tail(span)):
        return unquoted_path(span._replace(end=span.end + len(dotted_tail(span))))
    lacking = instead_of_tensorflow(word + dotted_tail(span))
    if lacking and word not in scope.machine.commands and (len(word) > 8 or dotted_tail(span) or _is_called(span)):
        return TfshNameError("not-in-tfsh", not_in_tfsh(lacking[0]), span=span, help=lacking[1])
    error = TfshNameError("unknown-name", f"nothing is called `{word}`", span=span)
    error.help = _advice(error, scope, span, yours)
    return error


def unquoted_path(path: Span) -> TfshError:
    advice = f'a path goes in quotes: "{path.text}"'
    error = TfshNameError("unknown-name", f"nothing is called `{path.text}`", span=path, help=advice)
    return error.suggest(Replace(path, f'"{path.text}"'), certain=True)


def did_you_mean(error: TfshError, place: Span, meant: str) -> str:
    """Suggest another name, and give the line of help that asks about it."""
    error.suggest(Replace(place, meant))
    return f"did you mean `{meant}`?"


def _advice(error: TfshError, scope: Scope, span: Span, yours: list[str]) -> str:
    word = span.text
    if word == "init" and re.search(r"run\W*$", span.line_text[: span.column - 1]):
        return "type `init` alone; or build the op first: init = global_variables_initializer()"
    if word in scope.machine.commands:
        arguments = re.match(r"\((.*)\)\s*$", span.line_text[span.column - 1 + len(word) :])
        if arguments:
            return f"`{word}` is a command, and takes no parentheses: {word} {arguments[1]}".rstrip()
        return f"`{word}` is a command, so it stands at the start of a statement and gives no value"
    if re.search(r"//\s*$", span.line_text[: span.column - 1]) and not nearest(word, yours):
        return "`//` divides; a comment starts with `#`"
    if advice := failed_binding(scope, span):
        return advice
    if word in OTHER_FRAMEWORKS and _is_called(span):
        return OTHER_FRAMEWORKS[word] + (f"; for an array, there is np.{word}" if f"np.{word}" in table() else "")
    if word in PYTHON:
        return PYTHON[word]
    for node in scope.machine.context.graph.operations[-10_000:]:
        if node.name == word and (alias := _shell_name(node)):
            return f"`{word}` is the name of a node, not a shell name; its shell name is `{alias}`"
        if node.name == word:
            return f'`{word}` is the name of a node, not a shell name; fetch or feed it in quotes: "{word}:0"'
    if prefixed := sorted((path for path in table() if path.endswith(f".{word}")), key=len):
        return did_you_mean(error, span, prefixed[0])
    known = [*names_under(""), *scope.machine.commands, *reserved_words()]
    if meant := nearest(word, yours) or (len(word) > 2 and nearest(word, known)):
        return did_you_mean(error, span, meant)
    if later := re.compile(rf"^\s*(def\s+{word}\b|{word}\s*=[^=])", re.M).search(span.source.text, span.end):
        return f"it is not bound until line {Span(span.source, later.start(1), later.end()).line}; move that line up"
    if _is_beside_a_node(scope, span):
        error.suggest(InsertBefore(span, f"{word} = placeholder f32"))
        return f"make it first: `{word} = placeholder f32` is an input to feed, and `{word} = const 1.0` a fixed value"
    return f'bind it first, as in `{word} = ...`, or write "{word}" if you mean text; `names` lists what is bound'


def _is_beside_a_node(scope: Scope, name: Span) -> bool:
    """Whether it is an operand of arithmetic, in a statement that speaks of a node or has no value to go on."""
    before, after = name.line_text[: name.column - 1], name.line_text[name.column - 1 + len(name.text) :]
    is_operand = before.rstrip().endswith(tuple("+-*/@")) or bool(re.match(r" *[-+*/@]+(?!=)", after))
    words = re.findall(r"\w+", before.rpartition(";")[2].rpartition("=")[2] + " " + after.partition(";")[0])
    values = [scope.machine.names[word] for word in words if word in scope.machine.names]
    return is_operand and not _is_called(name) and (not values or any(isinstance(each, SYMBOLIC) for each in values))


def failed_binding(scope: Scope, name: Span) -> str:
    """Help for a name that a recent input would have bound, if that input had not failed."""
    word = re.escape(name.text)
    binding = re.compile(rf"^ *(def +{word}\b|(\w+ *, *)*{word} *(, *\w+ *)*=[^=]).*", re.M)
    for source in reversed(scope.machine.failed_inputs):
        if (failed := binding.search(source.text)) and failed[0].strip() != name.line_text.strip():
            return f"an error stopped the line that binds it, so mend that first: {failed[0].strip()[:100]}"
    return ""


def not_in_tfsh(path: str) -> str:
    return f"`{path}` is TensorFlow's, and tfsh does not have it"


def dotted_tail(span: Span) -> str:
    """The ``.b.c`` that follows a span."""
    match = re.compile(r"(\.\w+)*").match(span.source.text, span.end)
    return match[0] if match else ""


def _shell_name(op: Operation) -> str | None:
    return next(filter(None, (each.alias for each in (op, *(t.variable or t for t in op.outputs)))), None)


def _is_called(span: Span) -> bool:
    return span.source.text.startswith("(", span.end)


def not_callable(span: Span, value: object) -> TfshError:
    if isinstance(value, DType):
        advice = f"convert a tensor with cast(t, {value.short}), and an array with a.astype({value.short})"
        advice += "; for a truth value, compare: x != 0" if value.name == "bool" else ""
        return TfshTypeError("not-callable", f"`{span.text}` is a dtype, not a function", span=span, help=advice)
    if isinstance(value, SYMBOLIC):
        advice = f"to compute it for an input, feed a placeholder: run {span.text} feed x=...; to multiply, write `*`"
    elif isinstance(value, Operation):
        advice = f"to make it happen, run it: run {span.text}"
    elif "." in span.text and span.source.text.startswith("()", span.end):
        advice = f"leave out the parentheses: {span.text}"
    elif span.text.endswith(".size"):
        advice = f"the size of an axis is {span.text.removesuffix('size')}shape[0]"
    elif hasattr(value, "__getitem__"):
        advice = f"to pick an item, use square brackets: {span.text}[0]"
    else:
        advice = "to multiply, write `*`; a function is made with `def` or `lambda`"
    return TfshTypeError("not-callable", f"`{span.text}` is {describe(value)}, not a function", span=span, help=advice)


def bad_target(scope: Scope, node: Node) -> TfshError:
    text = scope.span(node).text
    if node.type == "run" and node.children:
        return scope.error(
            node, "values for placeholders come after the word `feed`", feeds_rewritten(scope.span(node).line_text)
        )
    if node.type in ("DTYPE", "literal", "run"):
        return scope.error(node, f"`{text}` is a reserved word, so it cannot be a name", f"call it `my_{text}`")
    if node.type == "star":
        return scope.error(node, "a `*` name takes the rest, so it stands beside others", "write: first, *rest = items")
    if node.type == "attribute":
        advice = (
            "give a node its name= when you build it; set_shape(s) adds to a shape; a dict holds values of your own"
        )
        return scope.error(node, f"`{text}` is an attribute, and attributes cannot be changed", advice).note(AS_PYTHON)
    if node.type in ("const", "var", "placeholder"):
        if rewritten := _without_comma(scope.span(node)):
            return scope.error(node, f"the options of `{node.type}` follow it with no comma", f"write: {rewritten}")
        value = scope.span(node).line_text.partition("=")[2].strip()
        return scope.error(node, "the name comes first", f"write: {text.split()[-1]} = {node.type} {value}")
    advice = "a name stands on the left of `=`, as in `total = a + b`; to compare, write `==`"
    return scope.error(node, "only a name or an item such as a[i] can be assigned to", advice)


def _without_comma(form: Span) -> str:
    """The line `g = const 9.8, name="g"`, which parses as two assignments, as it was meant."""
    start = form.column - 1
    before, after = form.line_text[:start], form.line_text[start + len(form.text) :]
    if not (before.rstrip().endswith("=") or not before.strip()) or not re.match(r" *, *\w+ *=", after):
        return ""
    options = re.sub(r""""[^"]*"|'[^']*'|\([^()]*\)|( *, *)(?=\w+ *=)""", lambda m: " " if m[1] else m[0], after)
    return (before + form.text + options).strip()


def no_such_module(module: str, span: Span) -> TfshSyntaxError:
    advice = PYTHON.get(module.partition(".")[0], 'leave this line out; `source "file.tfs"` runs a file of your own')
    message = f"the language cannot import `{module}`, which needs real Python; `tf` and `np` are always there"
    return TfshSyntaxError("not-in-tfsh", message, span=span, help=advice).note(AS_PYTHON)


def suggest_quotes(error: TfshError, command: Command, span: Span) -> None:
    """A command's operand did not make sense as an expression. Perhaps it is a path."""
    word = command.words[0]
    looks_like_path = re.fullmatch(r"[\w./-]+", span.text) and (f'{word} "' in command.example or "/" in span.text)
    if looks_like_path and not (span.text.isidentifier() and error.suggestion):
        error.help = f'a path goes in quotes: {word} "{span.text}"'
        error.suggest(Replace(span, f'"{span.text}"'), certain=True)
