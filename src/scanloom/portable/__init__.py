"""Preprocessing, tiling and post-processing, as training, prediction and an export all run them.

An export carries a copy of this package. So it imports only NumPy, SciPy and, by relative imports, itself.
"""
