"""What a model name remembers between runs. It only grows."""

import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field

from scanloom.cases.labels import Label
from scanloom.errors import InputError, require_format
from scanloom.storage.files import state_folder, write_whole

FORMAT = 1


class Ledger(BaseModel):
    format: int = FORMAT
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    secret: str = Field(default_factory=lambda: secrets.token_hex(32), repr=False)
    is_test: dict[str, bool] = {}  # by the patient's pseudonym
    is_test_image: dict[str, bool] = {}  # by keyed pixel digest, so that a renamed scan keeps its side
    labels: list[Label] = []
    fitted_on: dict[str, list[str]] = {}  # by version: the patients that it was fitted or selected on

    def pseudonym(self, kind: str, identity: str) -> str:
        return f"{kind}-{hmac.digest(self.secret.encode(), f'{kind}:{identity}'.encode(), 'sha256').hex()[:12]}"


def ledger_path(name: str) -> Path:
    return state_folder() / "ledgers" / f"{name}.json"


@contextmanager
def open_ledger(name: str) -> Iterator[Ledger]:
    """Lock the name's ledger, or a new one. It is saved only if the block succeeds."""
    path = ledger_path(name)
    with FileLock(path.with_suffix(".lock")):
        ledger = _read(path) if path.exists() else Ledger()
        yield ledger
        write_whole(path, ledger.model_dump_json(indent=1))


def _read(path: Path) -> Ledger:
    try:
        stored = json.loads(path.read_bytes())
        require_format(stored["format"], FORMAT, path)
        return Ledger.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: the ledger is damaged. Restore it from a backup, or choose another --name."
        ) from error
