"""Syntax errors that come from the habits of Python, C or a system shell. Each gets its line rewritten."""

from __future__ import annotations

import re

from tfsh.errors import TfshSyntaxError
from tfsh.graph.wording import nearest
from tfsh.lang.syntax.indentation import ColonBlock
from tfsh.lang.syntax.scanner import reserved_words
from tfsh.lang.syntax.stop import Stop
from tfsh.lang.syntax.tree import Node

# An operator from elsewhere, tfsh's spelling, and what to say.
_OPERATORS = (
    ("&&", "and", "tfsh writes `and` for host values, and `&` for tensors"),
    ("||", "or", "tfsh writes `or` for host values, and `|` for tensors"),
    ("===", "==", "tfsh compares with `==`"),
    ("!==", "!=", "tfsh compares with `!=`"),
    ("<>", "!=", "tfsh writes `!=` for unequal"),
    ("=<", "<=", "the `=` comes second in `<=`"),
    ("=>", ">=", "the `=` comes second in `>=`; a function is written `lambda x: ...`"),
    (":=", "=", "tfsh binds a name with `=`, as a statement"),
    ("++", " += 1", "tfsh has no `++`"),
    ("--", " -= 1", "tfsh has no `--`"),
    ("<<", "* 2 **", "tfsh has no shifts"),
    (">>", "// 2 **", "tfsh has no shifts"),
    ("^", "**", "`^` is no operator here: a power is written `**`"),
    ("!", "not ", "tfsh writes `not` for host values, and `~` for tensors"),
)

_STATEMENTS = {
    "let": "bind a name with `=` alone: x = 3",
    "function": "write: def name(a, b) { ... }",
    "pip": "that is for your system's shell; `quit` leaves tfsh",
    "python": "that is for your system's shell; `quit` leaves tfsh",
    "tfsh": 'you are in tfsh already; run a file with: source "file.tfs"',
}


def _other_statement(stop: Stop) -> TfshSyntaxError | None:
    word = stop.token if stop.previous.type == "BLOCK_END" else stop.first
    if word.text in _STATEMENTS and len(stop.statement) <= 1:
        return stop.error(f"tfsh has no `{word.text}` statement", _STATEMENTS[word.text], word)
    return None


def comment(stop: Stop) -> TfshSyntaxError | None:
    text = stop.source.text
    if text.startswith("/*", stop.token.start) or text.startswith("/*", stop.previous.start):
        return stop.error("a comment starts with `#`, and ends with its line", "write: # your comment")
    slashes = next((each for each in (*stop.statement, stop.token) if each.text == "//"), None)
    if slashes is stop.first or (slashes and slashes is not stop.token and stop.token.type in ("NAME", "OPEN_STRING")):
        return stop.error("`//` divides; a comment starts with `#`", stop.rewritten(slashes, "#"), slashes)
    return None


def _path(stop: Stop) -> TfshSyntaxError | None:
    """`load(./data.csv)`, `export ~/m.pb`."""
    line, column = stop.span.line_text, stop.span.column - 1
    for match in re.finditer(
        r"(?<=[\s(=])(?:(?:[A-Za-z]:)?[\w.~-]*[/\\][\w./\\-]+|[\w-]+\.[a-z]{2,5})(?=[\s),;]|$)", line
    ):
        looks_like_file = re.search(r"\.[a-z]{2,5}$|^[~.]*/", match[0])
        after_command = len(stop.statement) <= 1 or stop.first.type.endswith("COMMAND")
        is_odd = re.search(r"[/\\]|^\d|\.(csv|tsv|txt|np[yz]|pb|pbtxt|tfs|svg|png|py)$", match[0])
        if match.start() <= column < match.end() and looks_like_file and is_odd and (after_command or stop.in_brackets):
            start = stop.token.start - column
            path = Node("path", start + match.start(), start + match.end())
            return stop.error(
                "a path goes in quotes", stop.rewritten(path, '"' + match[0].replace("\\", "/") + '"'), path
            )
    return None


def _operator(stop: Stop) -> TfshSyntaxError | None:
    for written, spelling, message in _OPERATORS:
        for start in range(stop.token.start - len(written), stop.token.start + 1):
            reaches = start + len(written) > stop.token.start or written in ("++", "--")
            if start >= 0 and reaches and stop.source.text.startswith(written, start):
                found = Node("operator", start, start + len(written))
                return stop.error(message, stop.rewritten(found, spelling), found)
    return None


def _declaration(stop: Stop) -> TfshSyntaxError | None:
    if (
        stop.statement == [stop.previous]
        and stop.first.text in ("int", "float", "double")
        and stop.following.text == "="
    ):
        typed = Node("type", stop.first.start, stop.token.start)
        return stop.error("a name is bound without a type", stop.rewritten(typed, ""), stop.first)
    return None


def _colon(stop: Stop) -> TfshSyntaxError | None:
    if stop.token.text == ":" and not stop.in_brackets and stop.holds("FEED"):
        return stop.error("a feed is written with `=`", stop.rewritten(stop.token, "="))
    return None


def _equals(stop: Stop) -> TfshSyntaxError | None:
    if stop.token.text != "=":
        return None
    if stop.first.type == "FOR" and stop.in_brackets and len(stop.statement) == 3:
        return stop.error("`for` goes through a range or a list", "write: for i in range(10) { ... }")
    if stop.holds("IF", "ELIF", "WHILE", "ASSERT"):
        return stop.error("`=` binds a name; a comparison is written `==`", stop.rewritten(stop.token, "=="))
    if stop.previous.text == "feed_dict" and not stop.in_brackets:
        return stop.error("`run` takes its feeds after the word `feed`", feeds_rewritten(stop.span.line_text))
    if stop.in_brackets and stop.open[-1].text == "{":
        return stop.error("a dict pairs a key and its value with `:`", stop.rewritten(stop.token, ":"))
    if stop.first.type == "RUN":
        return stop.error("values for placeholders come after the word `feed`", feeds_rewritten(stop.span.line_text))
    return None


def _feeds_with(stop: Stop) -> TfshSyntaxError | None:
    if stop.holds("RUN") and not stop.holds("FEED") and stop.token.text in ("with", "where", "using", "given"):
        return stop.error("values for placeholders come after the word `feed`", stop.rewritten(stop.token, "feed"))
    return None


def feeds_rewritten(line: str) -> str:
    """Help for `run(z, feed_dict={x: 3})`, `run z, x=3` and their kin."""
    found = re.fullmatch(
        r"(.*?\brun)(\(|\s+)(.+?),?\s+(?:feed_dict\s*=\s*|(?=\w+\s*=[^=]))([^#]+?)\s*(#.*)?", line.strip()
    )
    if not found or (found[2] == "(" and not found[4].endswith(")")):
        return "write: run z feed x=3, y=4"
    return f"write: {found[1]} {found[3]} feed {found[4][:-1] if found[2] == '(' else found[4]}"


def _braces(stop: Stop) -> TfshSyntaxError | None:
    colon = stop.before(len(stop.statement) + 1)
    if stop.first.text == "{" and isinstance(colon, ColonBlock):
        return stop.error("a block has a colon or braces, not both", stop.rewritten(colon, ""), colon)
    if len(stop.statement) > 1 and stop.first.type in ("IF", "ELIF", "WHILE") and stop.statement[1].text == "{":
        return stop.error(
            f"`{stop.first.text}` needs a condition", f"write: {stop.first.text} n > 0 {{ ... }}", stop.first
        )
    if stop.in_brackets and stop.open[-1].text == "{" and stop.token.text in (",", "}") and "COLON" in stop.expected:
        is_feed = stop.token.text == "," and "feed" in stop.span.line_text
        advice = stop.rewritten(stop.token, ":") if is_feed else "a list is written [1, 2, 3]"
        return stop.error("braces here make a dict, whose entries are `key: value`", advice)
    return None


def two_words(stop: Stop) -> TfshSyntaxError | None:
    """A statement that starts with a name, and goes on with a value: `prnt x`, `relu x`."""
    if stop.token.text == "feed_dict" or (stop.first.type == "RUN" and stop.following.text == "="):
        return stop.error("values for placeholders come after the word `feed`", feeds_rewritten(stop.span.line_text))
    if stop.token.type == "NAME" and (meant := nearest(stop.token.text, ("feed", "in", "and", "else"))):
        return stop.error(f"`{stop.token.text}` has no meaning here", stop.rewritten(stop.token, meant))
    word = stop.previous
    if word.type != "NAME" or stop.before(2).text not in ("\n", ";", ":", "{", "}", "="):
        return None
    statements = [*reserved_words(), *stop.layout.commands]
    if meant := "elif" if word.text in ("elseif", "elsif") else nearest(word.text, statements):
        return stop.error(f"`{word.text}` is no statement, short form or command", stop.rewritten(word, meant), word)
    rest = stop.rest_of_line(stop.token)
    call = Node("call", word.start, rest.end)
    message = f"`{word.text}` is no command; if it is a function, its arguments go in parentheses"
    return stop.error(message, stop.rewritten(call, f"{word.text}({rest.text})"), word)


RULES = (_other_statement, _path, _declaration, _colon, _operator, _equals, _feeds_with, _braces)
