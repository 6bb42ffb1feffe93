"""Notes: small files in the run folder, through which tasks pass values to each other. No note names a patient."""

from dataclasses import dataclass

from pydantic import TypeAdapter
from pydantic_core import to_json

from scanloom.errors import InputError
from scanloom.storage.root import open_root

FOLDER = ".tasks"
POOL = "pool"
OUTCOME = "outcome"
FAILURE = "failure"  # each failed task writes a note whose name has this prefix
NOTIFIED = "notified"  # holds the id of a KFP run whose first task or watchdog has called the webhook


def result_note(step: str, fold: int | None = None) -> str:
    """The name of the note that holds the key of a step's result."""
    return f"result-{step}" if fold is None else f"result-{step}-{fold}"


@dataclass(frozen=True)
class Notes:
    run_folder: str

    def write(self, name: str, value: object) -> None:
        open_root(self.run_folder).write(f"{FOLDER}/{name}", to_json(value))

    def read[Value](self, name: str, kind: type[Value]) -> Value | None:
        stored = open_root(self.run_folder).read(f"{FOLDER}/{name}")
        return None if stored is None else TypeAdapter(kind).validate_json(stored)

    def require[Value](self, name: str, kind: type[Value]) -> Value:
        value = self.read(name, kind)
        if value is None:
            raise InputError(f"{self.run_folder} has lost the result of an earlier step. Start the run again.")
        return value

    def starting_with(self, start: str) -> list[str]:
        """The names of the notes with this prefix."""
        entries = open_root(f"{self.run_folder}/{FOLDER}").entries()
        return [entry.name for entry in entries if entry.name.startswith(start)]

    def remove(self, name: str) -> None:
        open_root(self.run_folder).delete(f"{FOLDER}/{name}")

    def clear(self) -> None:
        open_root(self.run_folder).delete(FOLDER)
