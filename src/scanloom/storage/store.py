"""Step results in a run folder, each under a key made from all that it depends on."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from scanloom.storage.files import file_digest, replacing, write_whole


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
    root: Path

    def folder(self, key: str) -> Path:
        return self.root / "work" / key

    def load(self, kind: type[Result], key: str) -> Result:
        return kind.model_validate_json(self._manifest(key).read_bytes())

    def save(self, manifest: Result) -> Result:
        write_whole(self._manifest(manifest.key), manifest.model_dump_json(indent=1))
        return manifest

    def reuse_or_make(self, kind: type[Result], key: str, make: Callable[[Path], Result]) -> Result:
        """Call `make` with the step's folder unless it has finished there. It finds what a stopped call left."""
        if not self._manifest(key).exists():
            self.folder(key).mkdir(parents=True, exist_ok=True)
            self.save(make(self.folder(key)))
        return self.load(kind, key)

    def publish(self, name: str, content: str | Path | None) -> None:
        """Put a text, or a copy of a folder, where the run's owner looks for it. None removes what is there."""
        if content is None and (self.root / name).is_dir():
            shutil.rmtree(self.root / name)
        elif content is None:
            (self.root / name).unlink(missing_ok=True)
        elif isinstance(content, str):
            write_whole(self.root / name, content)
        else:
            with replacing(self.root / name) as scratch:
                shutil.copytree(content, scratch)

    def _manifest(self, key: str) -> Path:
        return self.folder(key) / "manifest.json"
