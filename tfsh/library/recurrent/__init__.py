"""Recurrent networks: the cells, their wrappers, and the loops that run a cell along a sequence."""
