"""Non-negative matrix factorization: arrays in, arrays out.

Inside this package frames are rows, so that a block of them is contiguous in memory: the papers'
V ≈ W H is held as `frames ≈ activations @ bases`, the transposes of V, H and W. Layers, and all
that `Fit` offers, lie as the papers print them.
"""
