"""The half of check_exports.py that runs in TensorFlow's Python, which may be as old as 3.6.

Each argument is a folder of exported files. The results of each file's steps are written beside it.
"""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf
from google.protobuf import text_format


def load(path):
    """Add an exported file's nodes to the default graph."""
    if path.suffix == ".py":
        runpy.run_path(str(path), run_name="__main__")
    elif path.suffix == ".pb":
        tf.import_graph_def(tf.GraphDef.FromString(path.read_bytes()), name="")
    else:
        tf.import_graph_def(text_format.Parse(path.read_text(), tf.GraphDef()), name="")


def as_array(value):
    array = np.array(False if value is None else value)
    return array.astype(bytes) if array.dtype == object else array.copy()


def replay(path, steps, arrays):
    with tf.Graph().as_default():
        load(path)
        with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
            return [
                as_array(session.run(step["fetch"], {name: arrays[key] for name, key in step["feeds"].items()}))
                for step in steps
            ]


def main():
    tf.disable_v2_behavior()
    for folder in map(Path, sys.argv[1:]):
        arrays = dict(np.load(str(folder / "feeds.npz")))
        for file, steps in json.loads((folder / "steps.json").read_text()).items():
            try:
                np.savez(str(folder / f"{file}.npz"), *replay(folder / file, steps, arrays))
            except Exception as error:  # Whatever TensorFlow raises is a finding, and the other files go on.
                (folder / f"{file}.error").write_text(f"{type(error).__name__}: {str(error)[:400]}")
    print(tf.__version__)


if __name__ == "__main__":
    main()
