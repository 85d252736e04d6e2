"""A variable's storage, and the ops that change it."""
