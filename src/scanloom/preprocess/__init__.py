"""The plan, and applying it to a scan."""
