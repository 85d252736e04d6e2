"""The real prompt, driven through a pseudo-terminal."""

import os
import re
import subprocess
import sys

TAB, RIGHT, CTRL_C, CTRL_R, CTRL_U = "\t", "\x1b[C", "\x03", "\x12", "\x15"
COLOUR = re.compile(rb"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]")
BACKGROUND = re.compile(rb"\x1b\[(?:\d+;)*(?:4[0-8]|10[0-7])[;m]")


def test_the_first_screen_says_what_to_type_and_that_works(terminal):
    shell = terminal(width=60, height=50)
    shell.press("", "0 nodes | CPU:0", "Ctrl-D leaves")
    steps = re.findall(r"(?m)^  (.+?) +#", shell.text)
    assert len(steps) == 4
    for step in steps:
        shell.enter(step)
    shell.press("", "f32[]  7.0", "5 nodes")
    assert "error" not in shell.text
    assert COLOUR.search(shell.raw)
    assert not BACKGROUND.search(shell.raw)
    assert shell.leave() == 0


def test_completion_signatures_and_highlighting(terminal):
    shell = terminal()
    shell.enter("pixels = placeholder f32[?, 3]; pixel_sum = reduce_sum(pixels); other = placeholder i32")
    shell.press("pix" + TAB, "placeholder f32[?, 3]", "tensor f32[]")
    shell.press(CTRL_U + "matm" + TAB, "tfsh> matmul")
    shell.press("(pixels, ", "matmul(a, b, transpose_a=false")
    shell.press(CTRL_U + "run pixel_sum feed " + TAB, "feed pixels=")
    row = shell.screen.buffer[shell.screen.cursor.y]
    assert (row[6].fg, row[10].fg) == ("magenta", "default")
    shell.press("[[1, 2, 3]]\r", "f32[]  6.0", "4 nodes")


def test_blocks_and_pastes(terminal):
    shell = terminal(height=40)
    shell.ready()
    shell.press("for i in range(2) {\r", "  ...")
    shell.press("print 100 + i\r", "  ...   print 100 + i")
    assert "101" not in shell.text
    shell.press("}\r", "\n  ... }\n100\n101\n")
    shell.ready()
    shell.press("\x1b[200~tfsh> if 1 > 2 {\r  ... \tprint 1\r  ... }\r  ... else { print 6 * 7 }\x1b[201~", "6 * 7")
    assert "\n42\n" not in shell.text
    shell.press("\r", "\n42\n")
    shell.ready()
    shell.press("if 1 > 2 { print 1 }\relse { print 7 * 8 }\rprint 8 * 9\r", "\n56\n", "\n72\n")
    assert "error" not in shell.text


def test_blocks_with_a_colon(terminal):
    shell = terminal(height=50)
    shell.ready()
    shell.press("for i in range(2):\r", "  ...")
    shell.press("if i:\r", "  ...   if i:")
    shell.press("print(100 + i, end='')\r", "  ...     print(100")
    shell.press("else:\r", "  ...   else:")
    shell.press("print(7 * 8)\r", "  ...     print(7 * 8)")
    shell.press("\r", "\n56\n101\n")
    shell.ready()
    shell.press("def f():\r    a = 6\r\r    return a * 7\r\rprint(f())\r", "\n42\n")
    shell.ready()
    shell.press("\x1b[200~>>> if f():\r...     print(8 * 9)\r...\r72\r\x1b[201~", "# 72")
    shell.press("\r", "\n72\n")
    assert "error" not in shell.text


def test_ctrl_c_stops_endless_loops_and_keeps_the_session(terminal):
    shell = terminal(height=40)
    shell.enter("w = var 41; init")
    shell.press("for i in range(10**12) { }\r", "/1,000,000,000,000", "/s", " left")
    shell.press(CTRL_C, "interrupted")
    shell.ready()
    assert " left" not in shell.text
    shell.press("\x0cwhile true { }\r", "turns", "Ctrl-C stops")
    shell.press(CTRL_C, "interrupted")
    shell.ready()
    shell.press(
        '\x0crun while_loop(lambda i: i > 0, lambda i: Print(i, [i], "turning", first_n=1), [1])\r', "turning[1]"
    )
    shell.press(CTRL_C, "interrupted")
    shell.ready()
    shell.press("half typed (" + CTRL_C, "half typed (")
    shell.enter("run w + 1", "i32[]  42", "6 nodes")


def test_history_lasts_and_is_searched_and_suggested(terminal):
    first = terminal()
    first.enter("remembered = 12 * 12")
    first.enter("print 5")
    assert first.leave() == 0
    second = terminal()
    second.press("", "0 nodes")
    second.press("rem", "tfsh> remembered = 12 * 12")
    second.press(RIGHT + "; remembered\r", "\n144\n")
    second.ready()
    second.press(CTRL_R + "t 5", "tfsh> print 5")


def test_no_colour_and_no_unicode(terminal):
    shell = terminal(width=60, height=60, NO_COLOR="1", PYTHONIOENCODING="ascii")
    shell.enter("np.eye(2); plot [1, 3, 2]; image np.eye(2)", "0 | 1.  0.", "blank is 0")
    shell.enter("const [1.0] + const [1]", "error[dtype-mismatch]")
    assert not COLOUR.search(shell.raw)
    assert shell.raw.isascii()
    assert "?" not in shell.text.partition("0 nodes")[0].partition("np.eye")[2]


def test_a_dumb_terminal_gets_no_escape_codes(terminal):
    shell = terminal(TERM="dumb")
    shell.ready()
    shell.press("m = [[1, 2],\r", "  ...")
    shell.press("[3, 4]]; run const m\r", "i32[2, 2]")
    shell.enter("nope", "error[unknown-name]")
    assert b"\x1b" not in shell.raw
    assert shell.leave() == 0


def test_a_terminal_that_never_reports_its_cursor_is_asked_once(terminal):
    shell = terminal()
    shell.screen.write_process_input = lambda answer: None
    shell.enter("6 * 7", "42")
    shell.enter("6 * 8", "48")
    assert shell.raw.count(b"\x1b[6n") == 1
    assert "WARNING" not in shell.text


def test_the_first_prompt_waits_for_nothing_slow():
    code = (
        "import sys, tfsh.cli, tfsh.api, tfsh.shell.output, tfsh.shell.prompt, tfsh.shell.editor; print(*sys.modules)"
    )
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "prompt_toolkit" in loaded
    assert loaded.isdisjoint(
        {"tfsh.lang.interpreter", "tfsh.library.training.optimizers", "markdown_it", "plotext", "google", "jax"}
    )


def test_a_fault_in_the_editor_costs_no_work(terminal, tmp_path):
    (tmp_path / "planted").mkdir()
    (tmp_path / "planted/sitecustomize.py").write_text("import tfsh.editing.completion as c; c.complete = None")
    shell = terminal(PYTHONPATH=os.pathsep.join([str(tmp_path / "planted"), os.environ["PYTHONPATH"]]))
    shell.enter("kept = 41")
    shell.press("ke\t", "tfsh itself has failed")
    shell.enter("kept + 1", "42")
    assert b"Traceback" not in shell.raw
    assert shell.leave() == 0
