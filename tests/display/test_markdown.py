"""Tables and formulas in a lesson's prose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.display.formulas import readable
from tfsh.display.markdown import Markdown
from tfsh.display.view import columns


def shown(text, width=40):
    return Markdown(text, {}).plain(width)


@pytest.mark.parametrize(
    ("tex", "text", "in_ascii"),
    [
        (r"\hat{y} = \sigma(w_1 x + b)", "ŷ = σ(w₁ x + b)", "hat(y) = sigma(w_1 x + b)"),
        (r"\frac{\partial L}{\partial w}", "∂L/∂w", "dL/dw"),
        (r"\frac{1}{n} \sum_i (p_i - y_i)^2", "(1/n) Σᵢ (pᵢ - yᵢ)²", "(1/n) sum_i (p_i - y_i)^2"),
        (r"\frac{1}{1 + e^{-z}}", "1/(1 + e^(-z))", "1/(1 + e^(-z))"),
        (r"\frac{a}{bc} \le \sqrt{v + \epsilon}", "a/(bc) ≤ √(v + ε)", "a/(bc) <= sqrt(v + epsilon)"),
        (r"\lambda\Delta W^\top", "λΔ Wᵀ", "lambda Delta W^T"),
        (r"\binom{n}{k} \text{ways}", r"\binom{n}{k} ways", r"\binom{n}{k} ways"),
    ],
)
def test_a_formula_reads_as_on_a_blackboard(tex, text, in_ascii):
    assert (readable(tex), readable(tex, unicode=False)) == (text, in_ascii)


def test_only_formulas_are_formulas():
    assert shown(r"$5 or $6, `$a_1$`, \$x\$ and $a*b*c_1$") == "$5 or $6, `$a_1$`, $x$ and a*b*c₁"
    assert shown("So:\n$$\na^2 \\\\\n- b\n$$\nEnd.") == "So:\n\n    a²\n    - b\n\nEnd."


def test_a_table_has_columns_that_wrap():
    table = "| op | n |\n|---|--:|\n| `a + b` adds two tensors | 1 |\n| $x^2$ | 200 |"
    assert shown(table, 24).split("\n") == [
        "  op                   n",
        "  ──────────────────────",
        "  `a + b` adds two     1",
        "  tensors",
        "  x²                 200",
    ]


PIECES = ["$", "$$", "\n", "\\frac", "\\sqrt", "\\hat", "\\", "{", "}", "^", "_", "x", " ", "|", "|-|-|\n", "- ", "> "]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_is_shown_within_the_width(pieces):
    text = "".join(pieces)
    assert all(columns(line) <= 60 for each in (text, f"$${text}$$") for line in shown(each, 60).split("\n"))
    assert readable("{" * 2000 + "x").endswith("x")
