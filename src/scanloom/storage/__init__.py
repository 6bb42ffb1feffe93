"""Where steps keep their results."""
