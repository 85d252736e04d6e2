"""Drawings of a graph.

`folding` decides which nodes share a box, by the rules of `training`, `repeats`, `layers` and `scopes`.
`boxes` joins the boxes by edges and `captions` words them. That much is data, and `drawing` holds it.
`rows`, `ordering` and `layout` place the boxes, and `canvas` (with `routing`) or `svg` paints the result.
"""
