"""The ledger: what all runs of one model name share, such as who is in the test set. The ledger only grows."""

import hmac
import json
import re
import secrets
from collections.abc import Callable

from pydantic import BaseModel, Field

from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.errors import InputError
from scanloom.migrations.formats import LEDGER_FORMAT
from scanloom.storage.root import home

NAME_PATTERN = r"^\w[\w.-]{0,99}$"


class Ledger(BaseModel):
    """The splits, labels and versions of one model name. Patients appear only under keyed pseudonyms."""

    format: int = LEDGER_FORMAT.current
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    secret: str = Field(default_factory=lambda: secrets.token_hex(32), repr=False)
    is_test: dict[str, bool] = {}  # by the patient's pseudonym
    is_test_image: dict[str, bool] = {}  # by keyed pixel digest, so that a renamed scan keeps its split
    owners: dict[str, list[str]] = {}  # by a case's or an image's pseudonym: each id that its patient has had
    withdrawn: list[str] = []
    labels: list[Label] = []
    has_classes: bool = False  # whether `labels` are classes
    fitted_on: dict[str, list[str]] = {}  # by version: the patients that it or its ancestors trained or validated on
    # The version that the gate may promote. The key is how often the champion had changed before.
    promotions: dict[int, int] = {}
    is_finished: dict[str, bool] = {}  # by run folder
    last_finished: str = ""  # a digest of the last finished run's data, settings and step versions

    def pseudonym(self, kind: str, identity: str) -> str:
        return f"{kind}-{hmac.digest(self.secret.encode(), f'{kind}:{identity}'.encode(), 'sha256').hex()[:12]}"

    def note_owner(self, *, patient: str, case: str, pixel_digest: str) -> None:
        for key in self._keys(case, pixel_digest):
            self.owners[key] = sorted({*self.owners.get(key, ()), self.pseudonym("patient", patient)})

    def withdraw(self, patient: str) -> None:
        """Withdraw the patient, and every other id that their cases and images have had."""
        gone = {*self.withdrawn, self.pseudonym("patient", patient)}
        while True:
            linked = {owner for ids in self.owners.values() if gone.intersection(ids) for owner in ids}
            if linked <= gone:
                break
            gone |= linked
        self.withdrawn = sorted(gone)

    def has_withdrawn(self, *, case: str, patient: str, pixel_digest: str = "") -> bool:
        ids = [owner for key in self._keys(case, pixel_digest) for owner in self.owners.get(key, ())]
        return not {*ids, self.pseudonym("patient", patient or case)}.isdisjoint(self.withdrawn)

    def is_withdrawn(self, case: Case) -> bool:
        return self.has_withdrawn(case=case.name, patient=case.patient, pixel_digest=case.pixel_digest)

    def _keys(self, case: str, pixel_digest: str) -> list[str]:
        return [self.pseudonym(kind, name) for kind, name in (("case", case), ("image", pixel_digest)) if name]

    def versions_with_withdrawn(self) -> list[int]:
        return sorted(int(version) for version, seen in self.fitted_on.items() if set(seen) & set(self.withdrawn))


def ledger_uri(name: str) -> str:
    return f"{home().uri}/{_file(name)}"


def read_ledger(name: str) -> Ledger:
    """The name's ledger, or an empty one."""
    return _parse(name, home().read(_file(name)))


def update_ledger[Result](name: str, change: Callable[[Ledger], Result]) -> Result:
    """Apply `change` to the ledger and save the result. Nothing is saved if `change` raises.

    If another run writes first, `change` is called again.
    """
    results = []

    def rewrite(stored: bytes | None) -> bytes:
        ledger = _parse(name, stored)
        results.append(change(ledger))
        return ledger.model_dump_json(indent=1).encode()

    home().update(_file(name), rewrite)
    return results[-1]


def _file(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f"{name!r} is not a model's name.", fix="`scanloom models list` shows them.")
    return f"ledgers/{name}.json"


def _parse(name: str, content: bytes | None) -> Ledger:
    if content is None:
        return Ledger()
    try:
        stored = json.loads(content)
        stored = LEDGER_FORMAT.upgrade(stored, ledger_uri(name))
        return Ledger.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{ledger_uri(name)} is damaged.", fix="Restore it from a backup, or choose another --name."
        ) from error
