"""Layers: steps of a network together with their variables, which have names such as ``dense/kernel``."""
