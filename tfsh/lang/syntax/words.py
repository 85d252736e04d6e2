"""What a statement's first word means: a command, `import`, `from` and `except` are all names in other places."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator, Mapping

from tfsh.catalog import Command
from tfsh.lang.syntax.tree import Node

CLOSERS = {"(": ")", "[": "]", "{": "}"}

_COMMAND_TYPES = {"values": "COMMAND", "topic": "COMMAND", "word": "WORD_COMMAND", "run": "RUN_COMMAND"}
_LINE_ENDS = frozenset({"\n", ";", "}", ""})
_MODULES = sys.stdlib_module_names | {
    "tensorflow", "numpy", "pandas", "matplotlib", "keras", "torch", "sklearn", "scipy", "PIL", "cv2", "requests",
    "seaborn", "six", "tqdm", "input_data",
}  # fmt: skip
_INFIX_WORDS = frozenset({"and", "or", "in", "is", "if"})
_STARTS_OF_VALUES = frozenset({"(", "[", "{", "?", "~"})


class Waiting(list[Node]):
    """The tokens that are not yet laid out, in reverse, so that the next is the last. The first is ``$END``."""

    def peek(self, ahead: int = 1) -> Node:
        return self[-min(ahead, len(self))]

    def join(self, token: Node, type: str) -> None:
        """Make the next token a part of this one."""
        following = self.pop()
        token.type, token.text, token.end = type, f"{token.text} {following.text}", following.end

    def with_depths(self) -> Iterator[tuple[Node, int]]:
        """Each token, with the number of brackets that are open after it."""
        depth = 0
        for token in reversed(self):
            depth += brackets_opened(token)
            yield token, depth


def brackets_opened(token: Node) -> int:
    """1, or -1 for a token that closes one, or 0."""
    return (token.text in CLOSERS) - (token.text in CLOSERS.values())


def touch(left: Node, right: Node) -> bool:
    return left.end == right.start


def settle_first_word(token: Node, rest: Waiting, commands: Mapping[str, Command]) -> None:
    if token.type == "ELSE" and rest.peek().type == "IF":
        rest.join(token, "ELIF")
    elif token.type == "PRINT" and _is_in_parentheses(rest):
        token.type = "PRINT_CALL"
    elif token.text == "except" and is_except(rest, 0):
        token.type = "EXCEPT"
    elif (token.text == "import" and _names_a_module(rest)) or (token.text == "from" and _imports_from(rest)):
        token.type = token.text.upper()
        _join_bare_word(rest)
    elif token.type == "NAME" and (command := _command_at(token, rest, commands)):
        takes = "word" if command.takes == "topic" and _topic_holds_keyword(rest) else command.takes
        token.type = _COMMAND_TYPES[takes]
        if takes == "word":
            _join_bare_word(rest)


def is_except(rest: Waiting, skipped: int) -> bool:
    """Whether what follows the word `except` heads a block. The word itself may be among the `skipped` tokens."""
    following = rest.peek(skipped + 1)
    if following.text != "(":
        return following.text in (":", "{") or following.type == "NAME"
    return _after_parentheses(rest, skipped).text in (":", "{", "as")


def _after_parentheses(rest: Waiting, skipped: int = 0) -> Node:
    closing = (ahead for ahead, (_, depth) in enumerate(rest.with_depths(), 1) if ahead > skipped and depth == 0)
    return rest.peek(next(closing, len(rest)) + 1)


def _is_in_parentheses(rest: Waiting) -> bool:
    """As in ``print(a, b)``. The parentheses of ``print(x for x in xs)`` belong to the comprehension."""
    for ahead, (token, depth) in enumerate(rest.with_depths() if rest.peek().text == "(" else (), 1):
        if depth == 1 and token.type == "FOR":
            return False
        if depth == 0:
            return rest.peek(ahead + 1).text in _LINE_ENDS
    return False


def _after_dotted_name(rest: Waiting) -> Node:
    ahead = 1
    while rest.peek(ahead + 1).type == "DOT":
        ahead += 2
    return rest.peek(ahead + 1)


def _names_a_module(rest: Waiting) -> bool:
    return rest.peek().type == "NAME" and (rest.peek().text in _MODULES or _after_dotted_name(rest).type == "AS")


def _imports_from(rest: Waiting) -> bool:
    return rest.peek().type == "NAME" and _after_dotted_name(rest).text == "import"


def _topic_holds_keyword(rest: Waiting) -> bool:
    """Whether the rest is like ``missing-feed``, which could not be read as a subtraction."""
    line = list(itertools.takewhile(lambda token: token.text not in _LINE_ENDS, reversed(rest)))
    words, joints = line[::2], {token.text for token in line[1::2]}
    is_topic = joints == {"-"} and all(word.text.isalpha() for word in words) and all(map(touch, line, line[1:]))
    return is_topic and any(word.type != "NAME" for word in words)


def _command_at(token: Node, rest: Waiting, commands: Mapping[str, Command]) -> Command | None:
    """The form of the statement comes first, so that ``x = 1`` loads no command to see whether `x` is one."""
    fits = {takes_word: _is_command(token, rest, takes_word) for takes_word in (False, True)}
    command = commands.get(token.text) if any(fits.values()) else None
    return command if command and fits[command.takes == "word"] else None


def _is_command(token: Node, rest: Waiting, takes_word: bool) -> bool:
    following = rest.peek()
    if following.text in _LINE_ENDS:
        return True
    if following.text in (".", "[", "("):
        return not touch(token, following)
    if takes_word and rest.peek(2).text in _LINE_ENDS:
        return following.text not in ("=", ",")  # `help if`, `help @`
    if following.text in _INFIX_WORDS or (following.type, rest.peek(2).type) == ("NOT", "IN"):
        return False
    is_operator = following.type not in ("STRING", "OPEN_STRING", "NUMBER", "NAME") and not following.text.isalnum()
    return not is_operator or following.text in _STARTS_OF_VALUES


def _join_bare_word(rest: Waiting) -> None:
    """Make one token of ``tf.nn.relu`` or ``first-steps``."""
    word = rest.peek()
    if word.text in _LINE_ENDS or word.type in ("STRING", "OPEN_STRING", "STRAY") or rest.peek(2).text == "=":
        return
    rest.pop()
    while touch(word, rest.peek()) and rest.peek().text not in _LINE_ENDS and rest.peek().text != ",":
        following = rest.pop()
        word.text, word.end = word.text + following.text, following.end
    word.type = "WORD"
    rest.append(word)
