"""`explain` shows the last report with its page, or a page by its name."""

import pytest

from tfsh.advice.explanations import page, page_names


def test_alone_it_explains_the_last_error(run_tfs, error_of):
    assert "no error or warning yet" in run_tfs("explain")
    error_of("x = placeholder f32\nrun x")
    text = run_tfs("explain")
    assert text.startswith("error[missing-feed]")
    assert "| run x\n" in text
    assert "A placeholder is a hole in the graph" in text


def test_every_page_is_found_with_and_without_quotes(run_tfs):
    run_tfs("label = const 1")  # A part of `label-shape`.
    for name in page_names():
        text = run_tfs(f"explain {name}")
        assert text.startswith(f"{name}: {page(name).title[:20]}")
        assert text == run_tfs(f'explain "error[{name}]"')


def test_a_page_names_its_file(run_tfs):
    assert "The file `pets.csv`:" in run_tfs("explain text-among-numbers")


def test_bound_names_are_subtracted(run_tfs):
    assert "f32[2]" in run_tfs("bad = ones([2])\naxis = const 1.0\nexplain bad-axis")


@pytest.mark.parametrize(
    ("typed", "meant"), [("mising-feed", "missing-feed"), ('"matmul"', "matmul-sizes"), ("weigths", "weights")]
)
def test_a_slip_gets_the_nearest_match(error_of, typed, meant):
    assert f"`explain {meant}`" in error_of(f"weights = const 1\nexplain {typed}").help
