"""Finding, auditing and splitting cases; the ledger."""
