"""Finding the cases in each supported arrangement of files. `layout.py` says what a layout must provide."""
