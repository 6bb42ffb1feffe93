"""What a task hands to KFP."""

from collections.abc import Callable

Outputs = dict[str, object]


def as_outputs(component: Callable, values: Outputs) -> tuple:
    """The values that the component's signature names, in its order."""
    return tuple(values[name] for name in component.__annotations__["return"]._fields)


def yes_or_no(condition: object) -> str:
    """The compiled pipelines branch on these words."""
    return "yes" if condition else "no"
