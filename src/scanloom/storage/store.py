"""Step results in a run folder, each under a key made from all that it depends on."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from scanloom.errors import InputError
from scanloom.storage.files import file_digest
from scanloom.storage.place import Place

WORK = "work"


class Manifest(BaseModel):
    """What a step hands on. It is written last, so a step's folder without one is unfinished."""

    format: int = 1
    key: str


Result = TypeVar("Result", bound=Manifest)


def digest(*values: object) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:16]


@cache
def code_version() -> str:
    return digest([file_digest(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))])


def step_key(step: str, *inputs: object) -> str:
    return f"{step}-{digest(code_version(), *inputs)}"


@dataclass(frozen=True)
class Store:
    place: Place  # of what the owner looks at
    work: Place  # holds the steps' folder. Several runs may share it

    def folder(self, key: str) -> Path:
        """The local folder in which a step writes."""
        return self.work.local(f"{WORK}/{key}")

    def fetch(self, key: str, name: str) -> Path:
        """One of a step's files or folders. Nothing else of the step is downloaded."""
        return self.work.fetch(f"{WORK}/{key}/{name}")

    def send(self, key: str, name: str) -> None:
        self.work.send(f"{WORK}/{key}/{name}")

    def has(self, key: str) -> bool:
        return self.work.read(_manifest(key)) is not None

    def load(self, kind: type[Result], key: str) -> Result:
        if (stored := self.work.read(_manifest(key))) is None:
            raise InputError(f"{self.work.uri} has lost the result of {key}. Start the run again.")
        return kind.model_validate_json(stored)

    def save(self, manifest: Result) -> Result:
        self.work.write(_manifest(manifest.key), manifest.model_dump_json(indent=1).encode())
        return manifest

    def reuse_or_make(self, kind: type[Result], key: str, make: Callable[[Path], Result]) -> Result:
        """Call `make` with the step's folder, unless the step has finished."""
        if not self.has(key):
            self.folder(key).mkdir(parents=True, exist_ok=True)
            manifest = make(self.folder(key))
            self.work.send(f"{WORK}/{key}")
            self.save(manifest)
        return self.load(kind, key)

    def publish(self, name: str, text: str | None) -> None:
        """Put a text where the run's owner looks for it. None removes what is there."""
        if text is None:
            self.place.delete(name)
        else:
            self.place.write(name, text.encode())


def _manifest(key: str) -> str:
    return f"{WORK}/{key}/manifest.json"
