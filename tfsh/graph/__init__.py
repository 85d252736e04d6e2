"""The graph as data: dtypes, shapes, op definitions, operations, tensors and scopes."""
