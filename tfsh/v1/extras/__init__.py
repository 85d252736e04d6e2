"""The parts of TensorFlow that are about Python itself, such as flags and logging. `paths.EXTRAS` places them."""
