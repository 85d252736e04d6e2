"""Errors point at the operands, at where they were made, and at the run or call that led there."""


def marked(error):
    return [(label.span.line, label.span.text) for label in error.labels]


def test_operands_are_marked_with_their_origins(error_of):
    error = error_of("x = placeholder f32[?, 5]\nw = ones([3, 8])\ny = x @ w")
    assert error.span.text == "x @ w"
    assert marked(error) == [(3, "x"), (3, "w")]
    assert error.labels[1].text.endswith("(made on line 2)")


def test_a_failed_run_shows_the_node_and_the_run(error_of):
    error = error_of("x = placeholder f32\ny = reshape(x, [2])\nrun y feed x=[1, 2, 3]")
    assert error.span.text == "reshape(x, [2])"
    assert (3, "run") in marked(error)


def test_an_error_in_a_function_shows_the_innermost_and_outermost_call(error_of):
    error = error_of("def f() { 1 / 0 }\ndef g() { f() }\ndef h() { g() }\nh()")
    assert error.span.text == "1 / 0"
    assert marked(error) == [(2, "f()"), (4, "h()")]


def test_a_failed_assert_shows_the_values(error_of):
    assert [label.text for label in error_of("n = 2; assert n + 1 == 4").labels] == ["this is 3"]
