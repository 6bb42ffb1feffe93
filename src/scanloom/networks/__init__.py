"""Segmentation and super-resolution networks."""
