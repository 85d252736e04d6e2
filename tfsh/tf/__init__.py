"""TensorFlow's tree of names, and the classes that need a session or a file. Both front ends are built on it."""
