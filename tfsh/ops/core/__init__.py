"""What every family of ops builds on: adding a node, conversion, shape rules, and Const, Cast and Pack."""
