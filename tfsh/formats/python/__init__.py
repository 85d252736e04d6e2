"""A graph as a TensorFlow program in Python."""
