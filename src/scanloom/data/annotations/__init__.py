"""Reading a case's label files into one mask."""
