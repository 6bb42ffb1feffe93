"""Reading and writing image files, with a module for each format."""
