"""A package for each kind of task. `criterion.py` and `task.py` say what such a package provides."""
