"""Classification of 2D images."""
