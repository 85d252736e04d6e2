"""The grades as a table, as sheets and as pages, and the marks that the teacher adds to them."""
