"""Linear algebra: diagonals, inverses and factorizations."""
