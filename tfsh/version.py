"""tfsh's own version, and the version of TensorFlow that it imitates."""

__version__ = "0.1.0"
TENSORFLOW_VERSION = "1.13.1"
