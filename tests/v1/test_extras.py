"""The parts of TensorFlow that only Python has: MNIST's reader, flags, logging, files and tests."""

import gzip
import struct

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

TF = "import tensorflow as tf\n"
READ = TF + "from tensorflow.examples.tutorials.mnist import input_data\n"


def write_idx(folder, count=5, pack=gzip.compress, suffix=".gz"):
    """Image number n has the label n, and n in each pixel."""
    for part in ("train", "t10k"):
        images = struct.pack(">4I", 2051, count, 2, 2) + bytes(n for n in range(count) for _ in range(4))
        labels = struct.pack(">2I", 2049, count) + bytes(range(count))
        (folder / f"{part}-images-idx3-ubyte{suffix}").write_bytes(pack(images))
        (folder / f"{part}-labels-idx1-ubyte{suffix}").write_bytes(pack(labels))


@pytest.mark.parametrize("options", [{}, {"pack": bytes, "suffix": ""}])
def test_a_folders_own_files_are_read(python, tmp_path, options):
    write_idx(tmp_path, **options)
    ran = python(
        READ + "data = input_data.read_data_sets('.', one_hot=True, validation_size=1, reshape=False)\n"
        "print(data.train.images.shape, data.train.images.dtype, data.test.labels.dtype, data.validation.num_examples)"
    )
    assert (ran.out, ran.err) == ("(4, 2, 2, 1) float32 float64 1\n", "")


@settings(max_examples=10, suppress_health_check=list(HealthCheck))
@given(size=st.integers(1, 5))
def test_each_pass_serves_every_image_once_with_its_label(python, tmp_path, size):
    write_idx(tmp_path)
    ran = python(
        READ + "train = input_data.read_data_sets('.', validation_size=0, dtype=tf.uint8).train\n"
        f"pairs = [(x[0], y) for _ in range(10) for x, y in zip(*train.next_batch({size}))]\n"
        "print(sorted(pairs[:5]) == sorted(pairs[5:10]) == [(n, n) for n in range(5)])"
    )
    assert ran.out == "True\n"


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(data=st.binary(max_size=12), keep=st.integers(0, 12))
def test_a_damaged_file_is_refused(python, tmp_path, data, keep):
    write_idx(tmp_path, pack=bytes, suffix="")
    labels = tmp_path / "train-labels-idx1-ubyte"
    labels.write_bytes((labels.read_bytes()[:keep] + data)[:12])
    ran = python(READ + "input_data.read_data_sets('.', validation_size=0)")
    assert ran.err.startswith(("error[bad-file]", "error[shape-mismatch]", "error[too-large]"))


def test_a_folder_with_some_of_the_files_gets_no_stand_in(python, tmp_path):
    write_idx(tmp_path)
    (tmp_path / "t10k-labels-idx1-ubyte.gz").unlink()
    assert "but not t10k-labels-idx1-ubyte.gz" in python(READ + "input_data.read_data_sets('.')").err


FLAGS = (
    TF + "tf.app.flags.DEFINE_integer('steps', 1, 'how many')\n"
    "tf.flags.DEFINE_boolean(flag_name='fast', default_value=True, docstring='')\nFLAGS = tf.app.flags.FLAGS\n"
)
MAIN = FLAGS + "def main(rest):\n    print(FLAGS.steps, FLAGS.fast, rest)\n    return 4\ntf.app.run()"


def test_flags_are_read_by_run_or_at_their_first_use(python):
    ran = python(MAIN, "--steps", "3", "--nofast", "--other", "word")
    assert (ran.status, ran.out) == (4, "3 False ['lab.py', '--other', 'word']\n")
    assert python(FLAGS + "print(FLAGS.steps)", "--steps=9").out == "9\n"
    assert "how many" in python(MAIN, "--help").out
    ran = python(MAIN, "--steps=many")
    assert (ran.status, "steps" in ran.err) == (1, True)


def test_logging_shows_what_reaches_the_level(python):
    ran = python(
        TF + "log = tf.logging\nlog.info('no')\nlog.warn('100%')\nlog.set_verbosity(log.INFO)\n"
        "for n in range(3): log.log_every_n(log.INFO, 'step %d', 2, n)"
    )
    assert ran.err == "WARNING:tensorflow:100%\nINFO:tensorflow:step 0\nINFO:tensorflow:step 2\n"


def test_a_test_case_passes_and_fails_as_it_should(python):
    ran = python(
        TF + "class Square(tf.test.TestCase):\n"
        "    def test_right(self):\n        with self.test_session():\n"
        "            x = tf.constant([2.0, 3.0], tf.float64)\n"
        "            self.assertAllClose(tf.square(x), [4, 9])\n"
        "            self.assertLess(tf.test.compute_gradient_error(x, [2], x * x, [2]), 1e-6)\n"
        "            self.assertGreater(tf.test.compute_gradient_error(x, [2], tf.stop_gradient(x), [2]), 0.9)\n"
        "    def test_wrong_value(self): self.assertAllEqual(self.evaluate(tf.square([2])), [5])\n"
        "    def test_wrong_shape(self): self.assertAllClose([1, 1], 1)\n"
        "tf.test.main()"
    )
    assert ran.status == 1
    assert ran.err.startswith(".FF\n")


def test_a_traced_run_and_a_summary_of_ones_own_reach_the_event_file(python, tmp_path):
    ran = python(
        TF + "y = tf.square(tf.constant(2.0))\nmeta = tf.RunMetadata()\n"
        "tf.Session().run(y, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), run_metadata=meta)\n"
        "print([each.node_name for each in meta.step_stats.dev_stats[0].node_stats][-1])\n"
        "with tf.summary.FileWriter('logs') as writer:\n    writer.add_run_metadata(meta, 'first')\n"
        "    writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag='mine', simple_value=1)]), 3)"
    )
    assert ran.out == "Square\n"
    (events,) = (tmp_path / "logs").iterdir()
    assert all(word in events.read_bytes() for word in (b"first", b"Square", b"mine"))
