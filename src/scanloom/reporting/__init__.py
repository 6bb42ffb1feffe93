"""The report of a run, its figures, and the page of `scanloom check`."""
