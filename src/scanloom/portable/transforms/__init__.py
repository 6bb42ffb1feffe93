"""The preprocessing operations, with a module for each."""
