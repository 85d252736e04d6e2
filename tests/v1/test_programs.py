"""`tfsh FILE.py`: a program runs as under `python`, and its errors get tfsh's report."""

import subprocess
import sys

import pytest

TF = "import tensorflow as tf\n"


def test_a_program_is_main_with_its_arguments_and_its_neighbours(python, tmp_path):
    (tmp_path / "helper.py").write_text(TF + "def seven(): return tf.constant(7)")
    ran = python(
        TF + "import sys, helper\nprint(__name__, sys.argv, [tf.Session().run(helper.seven())])",
        "-i",
        "--strict",
        "b.py",
    )
    assert (ran.status, ran.out, ran.err) == (0, "__main__ ['lab.py', '-i', '--strict', 'b.py'] [7]\n", "")


@pytest.mark.parametrize(("code", "status", "err"), [("", 0, ""), ("3", 3, ""), ("'no data'", 1, "no data\n")])
def test_the_exit_status_is_the_programs(python, code, status, err):
    ran = python(f"raise SystemExit({code})")
    assert (ran.status, ran.err) == (status, err)


def test_a_real_process_flushes_open_files_and_hides_an_installed_tensorflow(tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise ImportError")
    (tmp_path / "lab.py").write_text(
        TF + "held = [open('left.txt', 'w')]\nheld.append(held)\nheld[0].write(tf.__version__)\ndel held\n"
        "kept = open('kept.txt', 'w')\ndef write(): kept.write(tf.__version__)\nwrite()\n"
        "exec('x = tf.zeros([2])\\ntf.reshape(x, [3])')"
    )
    done = subprocess.run([sys.executable, "-m", "tfsh", "lab.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "kept.txt").read_text()) == (1, "1.13.1")
    assert "2 | tf.reshape(x, [3])" in done.stderr


def test_python_itself_can_import_the_front_end(tmp_path):
    (tmp_path / "lab.py").write_text(
        "import sys, tfsh.v1 as tf\nprint(tf.Session().run(tf.add(2, 3)), 'tensorflow' in sys.modules)\n"
        "tf.reshape([1, 2], [3])"
    )
    done = subprocess.run([sys.executable, "lab.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "5 False\n"
    assert done.stderr.startswith("error[reshape-size]")
    assert "--> lab.py:3:" in done.stderr


def test_an_error_has_the_programs_line_names_and_calls(python):
    ran = python(
        TF + "class Model:\n    def __init__(self, given):\n        self.w = tf.Variable(tf.zeros([3, 8]))\n"
        "        é = 'é'; self.y = tf.matmul(given, self.w)\nx = tf.placeholder(tf.float32, [None, 5])\nModel(x)"
    )
    assert ran.status == 1
    assert ran.err.startswith("error[matmul-sizes]: ValueError")
    assert all(part in ran.err for part in ("--> lab.py:5:", "self.w has 3 rows", "Model(x)", "in this call"))
    assert "tfsh/" not in ran.err


def test_a_node_remembers_its_expression(python):
    assert python(TF + "é = 'é'; y = tf.abs(tf.constant(1) * 2)\nprint(y.op.inputs[0].op.site.text)").out == (
        "tf.constant(1) * 2\n"
    )


@pytest.mark.parametrize(
    ("text", "heading", "part"),
    [
        ("sizes = [1]\nsizes[2]", "error[python-error]: IndexError: list index", "  | ^^^^^^^^"),
        ("class Mine(Exception): pass\nraise Mine('no')", "error[python-error]: Mine: no", "lab.py:2:1"),
        ("import json\njson.loads('{')", "error[python-error]: JSONDecodeError", "lab.py:2:1"),
        ("loss = 1\nlos", "error[unknown-name]: NameError", "did you mean `loss`?"),
        (TF + "relu(1)", "error[unknown-name]: NameError", "tf.nn.relu"),
        (TF + "tf.constant(1).numpy()", "error[unknown-attribute]: AttributeError", "run"),
        (TF + "tf.constant(1).eval()", "error[no-session]: ValueError", "with tf.Session():"),
        ("def f(): f()\nf()", "error[too-deep]", "lab.py:1:10"),
        ("x = (1,\ny = 2", "error[python-error]: SyntaxError", "lab.py:"),
        ("if 1:\nx = 2", "error[python-error]: IndentationError", "lab.py:2:1"),
        (TF + "print 'a'", "error[python-error]: SyntaxError", "Python 2"),
        ("try: 1 / 0\nexcept Exception: [][0]", "error[python-error]: IndexError", "ZeroDivisionError"),
        ("x = const 3\nrun x", "error[not-python]: SyntaxError", "rename it lab.tfs"),
        ("x = constant(3)\nx.eval()", "error[unknown-name]: NameError", "rename it lab.tfs"),
    ],
)
def test_pythons_own_errors_get_the_report(python, text, heading, part):
    ran = python(text)
    assert ran.status == 1
    assert ran.err.startswith(heading)
    assert part in ran.err
    assert "Traceback" not in ran.err


@pytest.mark.parametrize("data", [b"\xff\xfex\0", b"x = '\xe9'\n", b"# coding: nothing\n", b"a\0b"])
def test_a_file_that_is_no_python_text_is_refused(python, tmp_path, data):
    (tmp_path / "other.py").write_bytes(data)
    ran = python("", flags=["other.py"])
    assert ran.status == 1
    assert ran.err.startswith("error[python-error]")


def test_debug_shows_the_traceback_too(python):
    assert "Traceback" in python("1 / 0", flags=["--debug"]).err


@pytest.mark.parametrize(
    ("text", "kind", "part"),
    [
        ("tf.keras", "AttributeError", "leaves out Keras"),
        ("from tensorflow import keras", "ImportError", "leaves out Keras"),
        ("import tensorflow.contrib.eager", "ModuleNotFoundError", "eager execution"),
        ("tf.estimator", "AttributeError", "Estimators"),
        ("tf.train.Server", "AttributeError", "distributed"),
        ("tf.reduce_men", "AttributeError", "tf.reduce_mean"),
        ("tf.relu", "AttributeError", "tf.nn.relu"),
        ("tf.sub", "AttributeError", "subtract"),
        ("tf.float", "AttributeError", "tf.float32"),
        ("tf.sgd", "AttributeError", "sgd"),
    ],
)
def test_a_missing_name_says_what_to_use(python, text, kind, part):
    assert part in python(f"{TF}try: {text}\nexcept {kind} as error: print(error)").out


def test_submodules_are_the_same_however_they_are_reached(python):
    ran = python(
        TF + "import sys, tensorflow.compat.v1 as v1, tensorflow.nn\nfrom tensorflow.nn import relu\n"
        "from tensorflow.python.framework import ops\nfrom tensorflow import *\n"
        "print(v1 is tf, relu is tf.nn.relu, ops.Tensor is Tensor, sys.modules[ops.__name__] is ops)\n"
        "tf.add = None\nprint(v1.add, hasattr(tf, 'is_tensor'), 'app' in dir(tf))"
    )
    assert ran.out == "True True True True\nNone False True\n"
    assert python(TF + "print(callable(tf.add))").out == "True\n"


def test_each_thread_has_its_own_default_graph(python):
    ran = python(
        TF + "import threading\nfirst = tf.get_default_graph()\nwith tf.Graph().as_default():\n"
        "    thread = threading.Thread(target=lambda: print(tf.constant(1).graph is first))\n"
        "    thread.start(); thread.join()"
    )
    assert ran.out == "True\n"
