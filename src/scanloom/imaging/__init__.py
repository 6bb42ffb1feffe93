"""Files to images with geometry, and back."""
