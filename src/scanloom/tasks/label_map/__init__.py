"""Segmentation in which each voxel has one label, and 0 is the background."""
