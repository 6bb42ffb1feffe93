"""Retinal layers in OCT: their thickness, and the errors of their boundaries."""
