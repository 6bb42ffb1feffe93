"""Scoring, statistics and the report."""
