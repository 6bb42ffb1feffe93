"""Segmentation, classification and super-resolution networks."""
