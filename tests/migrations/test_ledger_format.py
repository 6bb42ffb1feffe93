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


def test_a_shared_image_makes_two_ids_one_person_but_a_shared_file_name_does_not():
    ledger = migrated(
        {
            "format": 1,
            "is_test": {"new": False, "old": False, "other": True},
            "is_test_image": {"image-x": False, "image-y": True},
            "owners": {"image-x": ["new", "old"], "image-y": ["other"], "case-1": ["old", "other"]},
            "withdrawn": ["new", "old", "never seen"],
            "fitted_on": {"1": ["old"]},
        }
    )
    assert ledger.ids == {"new": "new", "old": "new", "other": "other", "never seen": "never seen"}
    assert (ledger.withdrawn, ledger.versions_with_withdrawn()) == (["never seen", "new"], [1])
