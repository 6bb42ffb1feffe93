"""The planner, the plan, and the order of the preprocessing operations."""
