"""Assigning patients to training, validation and test, and the ledger that records it."""
