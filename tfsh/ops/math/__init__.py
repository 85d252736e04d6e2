"""Arithmetic, comparisons, reductions and the matrix product."""
