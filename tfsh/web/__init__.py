"""tfsh in a browser. `site/` builds and serves the static site, and the rest runs inside it, on Pyodide."""
