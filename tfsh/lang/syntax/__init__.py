"""From text to a syntax tree: `scanner` cuts tokens, `layout` finds statements and blocks, `parser` builds the tree."""
