"""Finding, reading, auditing and splitting cases."""
