"""tfsh in Jupyter: a kernel for the language, and an extension for notebooks in Python. Both need the extra."""
