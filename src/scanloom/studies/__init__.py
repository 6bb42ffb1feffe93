"""`scanloom compare`: compares settings on the same folds and seeds."""
