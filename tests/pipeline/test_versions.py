"""A step's version must rise when its behaviour changes, and an upgrade must not retrain by itself."""

import json
from dataclasses import replace

import pytest
from known_answers import COMMAND, RECORD, STORED, measure, unversioned_change

from scanloom.config.loading import load_config
from scanloom.data.sources import DataSet
from scanloom.pipeline import graph
from scanloom.pipeline.run_folder import claim_folder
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


@pytest.mark.parametrize(("name", "retrains"), [("train", True), ("convert", True), ("report", False)])
def test_only_a_new_version_of_a_step_that_makes_the_model_retrains(tmp_path, monkeypatch, name, retrains):
    def signature():
        with claim_folder(STORED / "pictures/data", tmp_path / "run", load_config()) as run:
            runner = Runner(run)
            runner.run_until("fingerprint")
        return runner.find("fingerprint").signature

    before = signature()
    steps = [replace(step, version=step.version + 1) if step.name == name else step for step in graph.STEPS]
    monkeypatch.setattr(graph, "STEPS", tuple(steps))
    assert (signature() != before) == retrains


def test_rewording_a_message_does_not_change_the_fingerprint(tmp_path):
    def fingerprint_with(*messages):
        return _data_digest(DataSet(root=tmp_path, sources=[], problems=messages, stray_labels=messages), [])

    assert fingerprint_with("as it was") == fingerprint_with("as it is now") != fingerprint_with()
