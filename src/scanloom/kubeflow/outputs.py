"""What a task hands to KFP."""

from collections.abc import Callable

Outputs = dict[str, object]


def as_outputs(component: Callable, values: Outputs) -> tuple:
    """Select the outputs that the component's return type names, in that order."""
    return tuple(values[name] for name in component.__annotations__["return"]._fields)


def yes_or_no(condition: object) -> str:
    """Convert a condition to "yes" or "no", the values that the compiled pipelines branch on."""
    return "yes" if condition else "no"
