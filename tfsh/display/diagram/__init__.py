"""Drawings of a graph.

`folding` decides which nodes share a box, `boxes` joins the boxes by edges and `captions` words them.
`rows`, `ordering` and `layout` place them, and `canvas` (with `routing`) or `svg` paints the result.
"""
