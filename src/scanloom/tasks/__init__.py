"""Targets, losses and decoding: a module a kind of task."""
