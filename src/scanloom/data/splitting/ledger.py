"""The ledger: what all runs of one model name share, such as who is in the test set. The ledger only grows."""

import hmac
import json
import re
import secrets
from collections.abc import Callable

from pydantic import BaseModel, Field

from scanloom.data.label_meaning import MaskSummary
from scanloom.data.labels import Label
from scanloom.errors import InputError
from scanloom.migrations.formats import LEDGER_FORMAT
from scanloom.storage.root import home

NAME_PATTERN = r"^\w[\w.-]{0,99}$"


class KnownScan(BaseModel):
    person: str
    signature: str = ""  # keyed; empty for a scan that only release 0.1 has seen
    labelling: MaskSummary | None = None  # as it was in the last run that trained


class Ledger(BaseModel):
    """The people, splits, labels and versions of one model name. It holds no id or name, only keyed pseudonyms.

    A person's pseudonym is that of their first id. It stays when the id changes.
    """

    format: int = LEDGER_FORMAT.current
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    secret: str = Field(default_factory=lambda: secrets.token_hex(32), repr=False)
    is_test: dict[str, bool] = {}  # by person
    scans: dict[str, KnownScan] = {}  # by the pseudonym of the exact pixels
    ids: dict[str, str] = {}  # by the pseudonym of an id or a case's name: the person who had it last
    similar_ids: dict[str, str] = {}  # like `ids`, but without letter case and leading zeros
    shared_ids: dict[str, list[str]] = {}  # ids that are out of use, and whose scans are now several people's
    ids_are_reused: bool = False  # whether an export has ever given most people each other's ids
    withdrawn: list[str] = []
    departed: list[str] = []  # people who have vanished from the data, and whose leaving the user has confirmed
    labels: list[Label] = []
    has_classes: bool = False  # whether `labels` are classes
    fitted_on: dict[str, list[str]] = {}  # by version: the people that it or its ancestors trained or validated on
    # The version that the gate may promote. The key is how often the champion had changed before.
    promotions: dict[int, int] = {}
    is_finished: dict[str, bool] = {}  # by run folder, with the latest run last
    last_finished: str = ""  # a digest of the last finished run's data, settings and step versions

    def pseudonym(self, kind: str, identity: str) -> str:
        return f"{kind}-{hmac.digest(self.secret.encode(), f'{kind}:{identity}'.encode(), 'sha256').hex()[:12]}"

    def holder_of(self, patient: str) -> str | None:
        """The person who had this id last."""
        return self.ids.get(self.pseudonym("patient", patient))

    def holder_of_similar(self, patient: str) -> str | None:
        return self.similar_ids.get(self.pseudonym("patient", without_zeros(patient).casefold()))

    def give_id(self, patient: str, person: str) -> None:
        key = self.pseudonym("patient", patient)
        self.ids[key] = person
        self.shared_ids.pop(key, None)
        self.similar_ids[self.pseudonym("patient", without_zeros(patient).casefold())] = person

    def find_person(self, id_or_pseudonym: str) -> str | None:
        is_a_person = id_or_pseudonym in self.withdrawn or id_or_pseudonym in self.people_with_scans()
        return id_or_pseudonym if is_a_person else self.holder_of(id_or_pseudonym)

    def people_with_scans(self) -> set[str]:
        return {scan.person for scan in self.scans.values()}

    def expected_people(self) -> set[str]:
        """The people who should still be in the data."""
        return self.people_with_scans().intersection(self.is_test).difference(self.withdrawn, self.departed)

    def pass_on(self, earlier: str, person: str, *, wholly: bool) -> None:
        """Record that some scans of `earlier` have turned out to be `person`'s, or with `wholly`, that all have."""
        for version, people in self.fitted_on.items():
            if earlier in people:
                self.fitted_on[version] = sorted({*people, person})
        if not wholly:
            for key in [key for key, holder in self.ids.items() if holder == earlier]:
                self.shared_ids[key] = sorted({*self.shared_ids.get(key, ()), earlier, person})
            return
        for ids in self.ids, self.similar_ids:
            ids.update({key: person for key, holder in ids.items() if holder == earlier})
        for people in self.shared_ids.values():
            people[:] = sorted({person if each == earlier else each for each in people})
        self.shared_ids = {key: people for key, people in self.shared_ids.items() if len(people) > 1}
        for scan in self.scans.values():
            if scan.person == earlier:
                scan.person = person

    def note_start(self, run_folder: str) -> None:
        self.is_finished.pop(run_folder, None)
        self.is_finished[run_folder] = False

    def versions_with_withdrawn(self) -> list[int]:
        return sorted(int(version) for version, seen in self.fitted_on.items() if set(seen) & set(self.withdrawn))


def without_zeros(patient: str) -> str:
    """An id as a spreadsheet may leave it: 007 and 7.0 become 7."""
    return re.sub(r"(?<![\d.])0+(?=\d)|\.0$", "", patient)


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
