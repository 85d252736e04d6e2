"""Python loads the rarer families of ops only when it needs them, and that changes no name's meaning."""

import subprocess
import sys

from tfsh.v1 import modules, paths


def test_a_common_name_means_the_same_once_everything_is_loaded():
    assert paths.values(whole=False).items() <= paths.values().items()
    assert not paths.children(whole=False).keys() & paths.values().keys()
    rare = paths.values().keys() - paths.values(whole=False).keys()
    assert rare.isdisjoint(f"{path}.{name}" for path in paths.EXTRAS for name in modules._extras(path).__all__)
    assert not [path for path in paths.values() if "._" in f".{path}" and path not in paths.values(whole=False)]


def test_a_small_program_loads_no_rare_family():
    program = """
import sys, tfsh.v1 as tf
print(tf.Session().run(tf.constant(3) + 4), "tfsh.ops.image" in sys.modules, tf.image.resize_images.__name__)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "7 False resize_images\n"
