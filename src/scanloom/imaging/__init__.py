"""Images, their geometry, and their file formats."""
