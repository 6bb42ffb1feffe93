"""The ACQN-H optimizer."""

from scanloom.optim.acqnh import ACQNH

__all__ = ["ACQNH"]
