"""How a graph runs: a session prunes it, places it on devices, plans its steps and executes them."""
