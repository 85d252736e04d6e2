"""Host values: numbers, strings, lists, dicts and NumPy arrays, which exist now and behave as in Python."""
