"""tests/test_stored.py loads a model with each of the scripts in this folder."""

from pathlib import Path

import pytest

from scanloom.registry.packaging import SCRIPT


def test_the_script_of_new_versions_has_a_sample():
    assert SCRIPT in [file.read_text() for file in Path(__file__).parent.glob("script-*.txt")]


def test_only_the_stored_script_can_import_the_old_names():
    with pytest.raises(ImportError):
        exec("from scanloom.model.model import Model", {})
