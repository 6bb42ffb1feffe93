"""Step results in a run folder, each under a key made from all that it depends on."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from scanloom.errors import InputError
from scanloom.progress import say
from scanloom.storage.files import file_digest
from scanloom.storage.permissions import make_folder, restrict_all
from scanloom.storage.root import StorageRoot, is_remote

WORK = "work"
MANIFEST_FILE = "manifest.json"
SEAL_FILE = ".seal"

_ANY_VALUE: TypeAdapter = TypeAdapter(Any)
_expected: dict[Path, set[str]] = {}  # the files that a running step's seal must cover, by the step's folder


class Manifest(BaseModel):
    """A step's result, which later steps read. Later releases reuse it too, unless the step's version has changed."""

    key: str

    @property
    def identity(self) -> str:
        """The value that identifies this result in later steps' keys. Results that depend on timing override it."""
        return self.key


def digest(*values: object) -> str:
    """A short hash of the values' JSON."""
    return hashlib.sha256(to_json(values)).hexdigest()[:16]


def lasting_digest(*values: object) -> str:
    """Like `digest`, but without pydantic fields that are at their defaults. Adding a field keeps the digest."""
    return hashlib.sha256(_ANY_VALUE.dump_json(values, exclude_defaults=True)).hexdigest()[:16]


@cache
def code_version() -> str:
    """A digest of all the source. It is recorded with a model, and is in no step's key."""
    return digest([file_digest(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))])


def step_key(step: str, *inputs: object) -> str:
    return f"{step}-{lasting_digest(*inputs)}"


def _seal(checksums: dict[str, str]) -> bytes:
    return digest({name: checksum for name, checksum in checksums.items() if "/." not in name}).encode()


@dataclass(frozen=True)
class Store:
    """A run's files. A finished step has a manifest and a seal, which is a digest of the step's files."""

    root: StorageRoot  # the run folder, with the results that the owner looks at
    work: StorageRoot  # the folder that holds `work/`. Several runs may share it

    @property
    def is_remote(self) -> bool:
        """Whether the steps' results are in S3. Their local folders then hold only copies."""
        return is_remote(self.work.uri)

    def folder(self, key: str) -> Path:
        """The local folder in which a step writes."""
        return self.work.local(f"{WORK}/{key}")

    def fetch(self, key: str, name: str) -> Path:
        """The local path of one of a step's files or folders. The step's other files are not downloaded."""
        return self.work.fetch(f"{WORK}/{key}/{name}")

    def fetch_files(self, key: str, names: Iterable[str]) -> None:
        self.work.fetch_files(f"{WORK}/{key}/{name}" for name in names)

    def borrow(self, key: str, name: str) -> Path:
        """Like `fetch`, but the local copy only lasts until the next file is borrowed."""
        return self.work.borrow(f"{WORK}/{key}/{name}")

    def free(self, key: str, *names: str) -> None:
        self.work.free(*(f"{WORK}/{key}/{name}" for name in names))

    def read(self, key: str, name: str) -> bytes:
        """The content of one of a step's files. No local copy is made."""
        stored = self.work.read(f"{WORK}/{key}/{name}")
        if stored is None:
            raise self.lost(key)
        return stored

    def lost(self, key: str) -> InputError:
        """The error for a step's file that should be stored and is not."""
        return InputError(f"{self.work.uri} has lost the result of {key}. Start the run again.")

    def expect(self, key: str, names: Iterable[str]) -> None:
        """Require these files to be stored when the step ends. Otherwise `save` raises."""
        _expected.setdefault(self.folder(key), set()).update(names)

    def send(self, key: str, name: str) -> None:
        self.work.send(f"{WORK}/{key}/{name}")

    def sizes(self, key: str) -> dict[str, int]:
        """The size in bytes of each file that the step has stored."""
        return {entry.name: entry.size for entry in (self.work / f"{WORK}/{key}").entries()}

    def was_finished(self, key: str) -> bool:
        """Like `has`, but the step's files are not checked."""
        return self.work.read(f"{WORK}/{key}/{SEAL_FILE}") is not None

    def has(self, key: str) -> bool:
        """Whether the step has finished, and its files are still as it left them."""
        seal = self.work.read(f"{WORK}/{key}/{SEAL_FILE}")
        if seal is None:
            return False
        is_intact = seal == _seal(self._checksums(key))
        if not is_intact:
            say(f"The result of {key} is damaged, and is made again.")
        return is_intact

    def load[Result: Manifest](self, kind: type[Result], key: str) -> Result:
        return kind.model_validate_json(self.read(key, MANIFEST_FILE))

    def save[Result: Manifest](self, manifest: Result) -> Result:
        """Finish a step: write its manifest, and then its seal."""
        key = manifest.key
        expected = {MANIFEST_FILE, *_expected.pop(self.folder(key), ())}
        self.work.write(f"{WORK}/{key}/{MANIFEST_FILE}", manifest.model_dump_json(indent=1).encode())
        checksums = self._checksums(key)
        # `models withdraw` may have deleted the folder while the step ran.
        if any(f"{WORK}/{key}/{name}" not in checksums for name in expected):
            raise self.lost(key)
        self.work.write(f"{WORK}/{key}/{SEAL_FILE}", _seal(checksums))
        return manifest

    def _checksums(self, key: str) -> dict[str, str]:
        return self.work.checksums(f"{WORK}/{key}")

    def reuse_or_make[Result: Manifest](self, kind: type[Result], key: str, make: Callable[[Path], Result]) -> Result:
        """Call `make` with the step's folder, unless the step has finished."""
        if not self.has(key):
            folder = self.folder(key)
            make_folder(folder)
            manifest = make(folder)
            restrict_all(folder)
            self.expect(key, [file.relative_to(folder).as_posix() for file in folder.rglob("[!.]*") if file.is_file()])
            self.work.send(f"{WORK}/{key}")
            self.save(manifest)
        return self.load(kind, key)

    def publish(self, name: str, text: str | None) -> None:
        """Write a text file into the run folder. None removes the file."""
        if text is None:
            self.root.delete(name)
        else:
            self.root.write(name, text.encode())
