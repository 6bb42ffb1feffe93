"""Scores, their intervals, and the gate's rules."""
