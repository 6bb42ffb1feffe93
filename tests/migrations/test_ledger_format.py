import json
from pathlib import Path

import pytest

from scanloom.data.splitting.ledger import Ledger
from scanloom.migrations.formats import LEDGER_FORMAT

STORED = sorted(Path(__file__).parents[1].glob("stored/0.1/*/ledger.json"))


def migrated(stored):
    return Ledger.model_validate(LEDGER_FORMAT.upgrade(json.loads(json.dumps(stored)), "ledger"))


@pytest.mark.parametrize("file", STORED)
def test_each_image_keeps_its_owner_and_its_split(file):
    stored = json.loads(file.read_text())
    ledger = migrated(stored)
    assert {image: ledger.is_test[scan.person] for image, scan in ledger.scans.items()} == stored["is_test_image"]
    assert all([scan.person] == stored["owners"][image] for image, scan in ledger.scans.items())
    assert ledger.find_person("phantom00") == ledger.pseudonym("patient", "phantom00")


def test_a_renamed_patient_is_one_person_but_renumbered_files_do_not_join_people():
    owners = {"image-r": ["new", "old"], "image-x": ["n1", "n2"], "image-y": ["n2", "n3"], "image-z": ["n3"]}
    ledger = migrated(
        {
            "format": 1,
            "is_test": dict.fromkeys(["new", "old", "n1", "n2", "n3"], False),
            "is_test_image": dict.fromkeys(owners, False),
            "owners": owners | {"case-1": ["old", "n1"]},
            "withdrawn": ["never seen", "new", "old"],
            "fitted_on": {"1": ["old"], "2": ["n1"]},
        }
    )
    assert len(ledger.people_with_scans()) == 4 and ledger.ids["new"] == ledger.ids["old"] == "patient-r"
    assert ledger.shared_ids == {"n2": ["patient-x", "patient-y"], "n3": ["n3", "patient-y"]}
    assert (ledger.withdrawn, ledger.versions_with_withdrawn()) == (["never seen", "patient-r"], [1])
