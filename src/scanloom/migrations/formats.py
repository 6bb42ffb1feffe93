"""The JSON formats that scanloom stores, and the migrations from each format number to the next.

To change a format, raise its `current` number, and add a function under the previous number to its `migrations`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from scanloom.errors import InputError
from scanloom.migrations.ledger import ids_to_people

Migration = Callable[[dict], dict]


@dataclass(frozen=True)
class StoredFormat:
    current: int  # the format number that this release writes
    migrations: dict[int, Migration]  # `migrations[n]` turns the parsed JSON of format n into that of format n + 1

    def upgrade(self, stored: dict, subject: object) -> dict:
        """Bring parsed JSON up to the current format. `subject` names the file in an error."""
        number = stored["format"]
        if not isinstance(number, int):
            raise ValueError(f"Its format version is {number!r}, which is not a whole number.")
        if number > self.current:
            raise InputError(
                f"{subject} has format version {number}, but this scanloom reads up to version {self.current}. "
                "A newer release wrote it, so upgrade scanloom."
            )
        for version in range(number, self.current):
            if version not in self.migrations:
                raise InputError(f"{subject} has format version {number}, which no release wrote. Make it again.")
            stored = self.migrations[version](stored) | {"format": version + 1}
        return stored


def _keep_behaviour(model: dict) -> dict:
    """Keep two behaviours of a model of format 5, so that it goes on giving its masks.

    It erases a region outside the one that encloses it, and it reads scans without converting them to real units.
    """
    return model | {"erases_unenclosed": True, "real_units": False}


MODEL_FORMAT = StoredFormat(current=6, migrations={5: _keep_behaviour})  # release 0.1 wrote format 5
RUN_FORMAT = StoredFormat(current=1, migrations={})
LEDGER_FORMAT = StoredFormat(current=2, migrations={1: ids_to_people})
GENOTYPE_FORMAT = StoredFormat(current=1, migrations={})


def upgrade_model(stored: dict, folder: object) -> dict:
    """Upgrade a `model.json` and the genotype inside it, which has a format number of its own."""
    stored = MODEL_FORMAT.upgrade(stored, folder)
    architecture = stored["architecture"]
    if architecture["genotype"]:
        architecture["genotype"] = GENOTYPE_FORMAT.upgrade(architecture["genotype"], f"{folder}: its genotype")
    return stored
