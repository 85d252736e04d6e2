"""Simple TeX formulas as one line of plain text: `\\frac{\\partial L}{\\partial w_1}` reads ∂L/∂w₁.

What it does not know stays as it was written, so nothing is ever lost.
"""

from __future__ import annotations

import re
import unicodedata

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_DEEPEST = 20
_GAP = "\ue000"  # stands for a wide space, while the others are squeezed

# Each sign, and its spelling for a terminal that has only ASCII.
_SIGNS = {
    "cdot": "· *", "times": "× x", "div": "÷ /", "pm": "± +-", "odot": "⊙ *", "circ": "∘ o", "ast": "* *",
    "le": "≤ <=", "leq": "≤ <=", "ge": "≥ >=", "geq": "≥ >=", "ne": "≠ !=", "neq": "≠ !=", "approx": "≈ ~=",
    "sim": "~ ~", "propto": "∝ ~", "in": "∈ in", "to": "→ ->", "rightarrow": "→ ->", "leftarrow": "← <-",
    "gets": "← <-", "Rightarrow": "⇒ =>", "infty": "∞ inf", "partial": "∂ d", "nabla": "∇ grad", "sum": "Σ sum",
    "prod": "Π prod", "int": "∫ integral", "top": "T T", "ldots": "… ...", "cdots": "… ...", "dots": "… ...",
    "mid": "| |", "|": "‖ ||", "lVert": "‖ ||", "rVert": "‖ ||", "lvert": "| |", "rvert": "| |", "ell": "l l",
    "langle": "⟨ <", "rangle": "⟩ >", "prime": "' '",
}  # fmt: skip
_FUNCTIONS = "exp|log|ln|sin|cos|tan|tanh|max|min|arg|det|lim"
_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon"
    "|phi|chi|psi|omega"
)
_FONTS = ("text", "mathrm", "mathbf", "mathit", "mathbb", "mathcal", "boldsymbol", "operatorname")
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303", "vec": "\u20d7"}
_SPACES = {",": " ", ";": " ", ":": " ", " ": " ", "quad": _GAP, "qquad": _GAP, "!": "", "left": "", "right": ""}
_QUIET_WORDS = ("\\right", "\\quad", "\\qquad")
_SMALL = {
    "^": dict(zip("0123456789+-()inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿᵀ", strict=True)),
    "_": dict(zip("0123456789+-=ijknt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₜ", strict=True)),
}


def readable(tex: str, unicode: bool = True) -> str:
    return re.sub(f" ?{_GAP} ?", "    ", " ".join(_Formula(tex, unicode).rest().split()))


class _Formula:
    def __init__(self, tex: str, unicode: bool) -> None:
        self._waiting: list[str] = _TOKEN.findall(tex)[::-1]
        self._unicode = unicode

    def rest(self, depth: int = 0) -> str:
        """Up to the end, or to the brace that closes this group."""
        parts = []
        while self._waiting:
            if depth and self._waiting[-1] == "}":
                self._waiting.pop()
                break
            parts.append(self._item(depth))
        return "".join(parts)

    def _skip_spaces(self) -> None:
        while self._waiting and self._waiting[-1].isspace():
            self._waiting.pop()

    def _argument(self, depth: int) -> str:
        self._skip_spaces()
        return self._item(depth + 1).strip() if self._waiting else ""

    def _next_is_a_value(self) -> bool:
        return bool(self._waiting) and (self._waiting[-1][-1].isalnum() and self._waiting[-1] not in _QUIET_WORDS)

    def _item(self, depth: int) -> str:
        token = self._waiting.pop()
        if depth > _DEEPEST:
            return token
        if token == "{":
            return self.rest(depth + 1)
        if token in _SMALL:
            script, small = self._argument(depth), _SMALL[token]
            if self._unicode and script and set(script) <= small.keys():
                return "".join(small[each] for each in script)
            return token + _grouped(script) + " " * self._next_is_a_value()
        return self._command(token[1:], depth) if token.startswith("\\") and token != "\\" else token

    def _command(self, word: str, depth: int) -> str:
        if word in ("frac", "dfrac", "tfrac"):
            fraction = f"{_grouped(self._argument(depth))}/{_grouped(self._argument(depth))}"
            # `\frac{1}{2} x` must not read as one over two x, nor a power seem to be the denominator's.
            following = next((each for each in reversed(self._waiting) if not each.isspace()), "")
            return f"({fraction})" if _goes_on_a_product(following) else fraction
        if word == "sqrt" and self._waiting[-1:] != ["["]:
            inside = self._argument(depth)
            return (
                f"√{inside}" if self._unicode and len(inside) == 1 else f"{'√' if self._unicode else 'sqrt'}({inside})"
            )
        if word in _FONTS:
            return self._argument(depth)
        if word in _ACCENTS:
            under = self._argument(depth)
            is_letter = self._unicode and len(under) == 1
            return unicodedata.normalize("NFC", under + _ACCENTS[word]) if is_letter else f"{word}({under})"
        if word in _SPACES:
            return _SPACES[word]
        if word == "partial":
            self._skip_spaces()
            return "∂" if self._unicode else "d"
        if spelled := self._spelling(word):
            return spelled + " " * (spelled[-1].isalpha() and spelled.isascii() and self._next_is_a_value())
        return word if word in "{}$%&#_" else f"\\{word}{self._braces(depth)}"

    def _spelling(self, word: str) -> str:
        if word in _SIGNS:
            return _SIGNS[word].split()[not self._unicode]
        if re.fullmatch(_GREEK, (letter := word.removeprefix("var")).lower()):
            name = f"GREEK {'CAPITAL' if letter[0].isupper() else 'SMALL'} LETTER {letter.lower().replace('mbd', 'md')}"
            return unicodedata.lookup(name) if self._unicode else letter
        return word if re.fullmatch(_FUNCTIONS, word) else ""

    def _braces(self, depth: int) -> str:
        """The arguments of a command that is not known."""
        kept = ""
        while self._waiting[-1:] == ["{"]:
            kept += f"{{{self._argument(depth)}}}"
        return kept


def _goes_on_a_product(token: str) -> bool:
    is_operator = token[1:] in _SIGNS and token[1:] not in ("sum", "prod", "int", "partial", "nabla", "|", "lVert")
    return token in ("(", "^") or (token[-1:].isalnum() and not is_operator and token not in _QUIET_WORDS)


def _grouped(text: str) -> str:
    """In parentheses, unless it is one number or one symbol with its marks."""
    symbol = rf"(?:[^\W\d_]|{_GREEK})[\u0300-\u036f⁰-ₜ²³¹ᵢⱼᵀ]*"
    return text if re.fullmatch(rf"[0-9.]+|d?{symbol}|∂\w+|\([^()]*\)|.?", text) else f"({text})"
