"""The `np.` functions. Each lists the parameters that programs may use, so `out=` and its like stay out of reach."""
