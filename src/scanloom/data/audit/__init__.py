"""The audit of a data set, with a module for each kind of fault."""
