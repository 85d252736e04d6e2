"""The ops at the edges of a `cond`'s branches and of a `while_loop`."""
