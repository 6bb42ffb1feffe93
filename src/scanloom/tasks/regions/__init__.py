"""Segmentation into regions, which may overlap or be nested."""
