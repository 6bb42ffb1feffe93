"""The small files through which the tasks of one run speak to each other. None names a patient."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from scanloom.storage.root import open_root

Value = TypeVar("Value")

FOLDER = ".tasks"
POOL, OUTCOME, FAILURE = "pool", "outcome", "failure"
NOTIFIED = "notified"  # holds the id of a KFP run whose first task or watchdog has called the webhook


@dataclass(frozen=True)
class Notes:
    run_folder: str

    def write(self, name: str, value: object) -> None:
        open_root(self.run_folder).write(f"{FOLDER}/{name}", to_json(value))

    def read(self, name: str, kind: type[Value]) -> Value | None:
        stored = open_root(self.run_folder).read(f"{FOLDER}/{name}")
        return None if stored is None else TypeAdapter(kind).validate_json(stored)

    def starting_with(self, start: str) -> list[str]:
        """The names of the notes."""
        entries = open_root(f"{self.run_folder}/{FOLDER}").entries()
        return [entry.name for entry in entries if entry.name.startswith(start)]

    def remove(self, name: str) -> None:
        open_root(self.run_folder).delete(f"{FOLDER}/{name}")

    def clear(self) -> None:
        open_root(self.run_folder).delete(FOLDER)
