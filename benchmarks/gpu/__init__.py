"""The benchmark for a bare GPU machine. It needs torch, MONAI, NumPy and SciPy, and not the rest of scanloom."""
