"""The configuration of a whole run: its schema, its presets, and how it is loaded."""
