"""Saved variables: the `.npz` file of the `save` command, and the files of TensorFlow's Saver."""
