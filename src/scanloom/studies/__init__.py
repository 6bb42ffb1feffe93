"""`scanloom compare`: settings against each other, over the same folds and seeds."""
