"""`step` on a real terminal: a pseudo-terminal carries the keys, and a terminal emulator reads the screen."""

PROGRAM = """
x = placeholder f32[?]
a = const 3.0
z = x * a
wide = z[:, none] * ones([1, 3])
step wide feed x=[1, 2]
print "left the stepper"
"""
RIGHT, LEFT, END = "\x1b[C", "\x1b[D", "\x1b[F"


def test_forward_back_to_a_node_and_into_a_value(terminal):
    screen = terminal("-c", PROGRAM)
    screen.press("", "step 1 of 8", "a Const", "q quit")
    assert "[3. 6.]" not in screen.text
    screen.press(RIGHT, "step 2 of 8", "┃ z", "┃ [3. 6.]", "z Mul mul")
    screen.press(LEFT, "step 1 of 8", "┃ a")
    screen.press("vwide\r", "wide has no value at this step")
    screen.press("gnowhere\r", "no node named nowhere")
    screen.press("gwi\t", "go to node: wide")
    screen.press("\r", "step 8 of 8", "┃ wide")
    screen.press("v\r", "f32[2, 3]", "6.  6.  6.", "back to the graph")
    screen.press("vx\r", "f32[2]  [1. 2.]")
    screen.press("q", "┃ wide")
    screen.press("q", "left the stepper")


def test_a_failed_run_in_a_narrow_ascii_terminal(terminal):
    screen = terminal("-c", "p = placeholder i32[]\nstep 10 // p feed p=0", width=60, PYTHONIOENCODING="ascii")
    screen.press("", "step 1 of 2", "q quit")
    screen.press(END, "step 2 of 2", "failed here")
    assert screen.text.isascii()
    screen.press("\x03", "division-by-zero")


def test_a_tall_view_is_paged_at_the_prompt_and_not_in_a_program(terminal, tmp_path):
    (tmp_path / "tall.tfs").write_text("t = const 1.0\nfor i in range(35) { t = tanh(t) }\ntrace t\n")
    screen = terminal("-i", "tall.tfs")
    screen.press("", "ran 36 of 36", "tfsh>")
    screen.press("trace t\r", "lines 1 to 23 of 38")
    screen.press(" ", "lines 16 to 38 of 38", "ran 36 of 36")
    screen.press("k", "lines 15 to 37")
    screen.press("q", "ran 36 of 36", "tfsh>")
