"""The shell's commands. Each is a function that returns views and prints nothing."""
