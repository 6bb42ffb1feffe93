"""Declares a setting on a plain dataclass, so that the code it configures needs no pydantic."""

from dataclasses import field
from typing import TypeVar

Value = TypeVar("Value")


def setting(default: Value, description: str, **limits: float | str) -> Value:
    """`limits` are pydantic's (`gt`, `le`, `pattern`), which reads them when the configuration is loaded."""
    return field(default=default, metadata={"description": description, **limits})
