"""Checks, measurements and post-processing that belong to one kind of imaging."""
