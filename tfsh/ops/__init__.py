"""The op types, a family to a file. Each stands beside the function that builds it."""
