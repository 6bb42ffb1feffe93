"""A step's version must rise when its behaviour changes, and an upgrade must not retrain by itself."""

import json
import shutil
from dataclasses import replace

import pytest
from known_answers import COMMAND, RECORD, STORED, measure, unversioned_change

from scanloom.data.sources import DataSet
from scanloom.data.splitting.ledger import ledger_uri, read_ledger
from scanloom.migrations import signature
from scanloom.pipeline import graph
from scanloom.pipeline.run_folder import Run, claim_folder
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.steps.fingerprint import _data_digest


def test_each_step_behaves_as_its_version_was_recorded(tmp_path):
    recorded, found = json.loads(RECORD.read_text()), measure(tmp_path)
    change = unversioned_change(recorded, found)
    if change:
        pytest.fail(change, pytrace=False)
    for name, record in recorded.items():
        assert found[name]["version"] == record["version"], f"{name} has a new version. Run `{COMMAND}`."


def test_a_change_needs_a_new_version_of_its_step_or_of_an_input():
    recorded, found = json.loads(RECORD.read_text()), json.loads(RECORD.read_text())
    found["train"]["defaults"]["training.a_new_setting"] = 1
    assert unversioned_change(recorded, found) is None
    found["train"]["defaults"]["training.order"] = 3.0
    assert "The step train behaves differently" in unversioned_change(recorded, found)
    found["evaluate"]["version"] += 1
    assert unversioned_change(recorded, found)
    found["plan"]["version"] += 1
    assert unversioned_change(recorded, found) is None


@pytest.fixture(params=["volumes", "pictures"])
def is_unchanged(request, tmp_path, monkeypatch):
    """Lists the data of a model that release 0.1 has finished, with these settings changed."""
    root = STORED / request.param
    stored = Run.open(str(root / "run"))
    monkeypatch.setenv("SCANLOOM_STORE", str(tmp_path))
    (tmp_path / "ledgers").mkdir()
    shutil.copyfile(root / "ledger.json", ledger_uri(stored.name))
    # The samples were written a few commits before the release.
    code_version = json.loads((root / "registry.json").read_text())["version"]["code_version"]
    monkeypatch.setattr(signature, "CODE_VERSION", code_version.partition("+")[2])

    def call(**settings):
        with claim_folder(root / "data", tmp_path / "run", stored.config.model_copy(update=settings)) as run:
            runner = Runner(run)
            runner.run_until("fingerprint")
        listed = runner.find("fingerprint")
        assert listed.is_unchanged == (listed.signature == read_ledger(stored.name).last_finished)
        return listed.is_unchanged

    return call


def test_a_model_of_release_0_1_is_not_retrained_on_unchanged_data(is_unchanged):
    assert [is_unchanged(seed=1), is_unchanged(), is_unchanged(), is_unchanged(seed=1)] == [False, True, True, False]


@pytest.mark.parametrize(("name", "retrains"), [("train", True), ("convert", True), ("report", False)])
def test_only_a_new_version_of_a_step_that_makes_the_model_retrains(is_unchanged, monkeypatch, name, retrains):
    steps = [replace(step, version=step.version + 1) if step.name == name else step for step in graph.STEPS]
    monkeypatch.setattr(graph, "STEPS", tuple(steps))
    assert is_unchanged() != retrains


def test_rewording_a_message_does_not_change_the_fingerprint(tmp_path):
    def fingerprint_with(*messages):
        return _data_digest(DataSet(root=tmp_path, sources=[], problems=messages, stray_labels=messages), [])

    assert fingerprint_with("as it was") == fingerprint_with("as it is now") != fingerprint_with()
