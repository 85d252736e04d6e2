"""A lecture on a real terminal."""

SCRIPT = """## Opening
# Welcome.

# What is it?
a = 6 * 7; print a

## Tall
# Read
#
# this
#
# first.
plot [1, 2, 3] xlabel="across"
"""


def test_a_lecture_goes_forward_and_back(terminal, tmp_path):
    (tmp_path / "talk.tfs").write_text(SCRIPT)
    screen = terminal("present", "talk.tfs")
    screen.press("", "Welcome.", "step 1 of 3")
    screen.press("\r", "What is it?", "Enter runs it")
    assert "42" not in screen.text
    screen.press("\x1b[C", "42", "Enter goes on")
    screen.enter("a = a + 1; print a", "43")
    screen.press("\x1b[6~", "Enter shows the rest")
    assert "Welcome." not in screen.text and "first." in screen.text
    screen.press("\r", "across", "the end")
    screen.press("\x1b[D", "Welcome.", "42", "step 2 of 3")
    screen.enter("print a + 100", "142")
    assert screen.leave() == 0
