"""Finding the cases in each supported arrangement of files."""
