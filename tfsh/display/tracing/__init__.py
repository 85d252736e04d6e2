"""One run, watched.

`record` keeps its steps and values, `selection` picks those worth showing, and `measures` sums up a large value.
`listing` words them for `trace`, and `walk` and `stepping` are the place and the screen of `step`.
"""
