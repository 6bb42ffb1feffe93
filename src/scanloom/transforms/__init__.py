"""Preprocessing, its plan and planner, and post-processing."""
