"""The lists of tasks and networks."""

import json
import subprocess
import sys

import pytest
from pydantic import TypeAdapter

from scanloom.networks.architecture import NetworkChoice
from scanloom.networks.kinds import NETWORKS
from scanloom.registry.client import connect
from scanloom.registry.versions import register_version
from scanloom.task_kinds import TASK_KINDS, TaskKind, name_to_store
from scanloom.tasks.task import task_named


@pytest.mark.parametrize("kind", TASK_KINDS.values(), ids=TASK_KINDS)
def test_each_task_is_complete_and_has_a_network(kind):
    task = task_named(kind.name)
    assert task.file_scorer()
    assert kind.metric == task.scores_type.metric
    assert any(kind.output in spec.outputs for spec in NETWORKS.values())


@pytest.mark.parametrize("name", NETWORKS)
def test_each_network_has_a_builder(name):
    assert callable(NETWORKS[name].module.build)


def test_a_task_is_named_in_model_json_only_if_the_other_fields_do_not_imply_it():
    assert [name_to_store(TASK_KINDS[name]) for name in ("labels", "regions", "nested", "classes")] == [None] * 4
    assert name_to_store(TaskKind("grades", "grades", "classes", "ordered classes")) == "grades"
    dump = TypeAdapter(NetworkChoice).dump_python
    assert "task_name" not in dump(NetworkChoice())
    assert dump(NetworkChoice(task_name="nested"))["task_name"] == "nested"


def test_models_list_shows_the_score_of_a_new_task(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(
        TASK_KINDS, "grades", TaskKind("grades", "grades", "classes", "ordered classes", metric="kappa")
    )
    with connect() as client:
        run_id = client.create_run(client.create_experiment(tmp_path.name)).info.run_id
    register_version("graded", run_id, ledger_id="a", model_id="a", tags={"kappa": "0.8123"})
    register_version("graded", run_id, ledger_id="a", model_id="b", tags={"dice": "0.5"})
    assert "0.812 (kappa)" in cli("models", "list").out
    by_kappa, by_dice = [each for each in json.loads(cli("models", "list", "--json").out) if each["name"] == "graded"]
    assert by_kappa["other_scores"] == {"kappa": 0.8123}
    assert "other_scores" not in by_dice


def test_a_served_model_loads_its_task_without_rich_or_matplotlib():
    script = """
import sys
import scanloom.inference.model
from scanloom.task_kinds import TASK_KINDS
from scanloom.tasks.task import task_named
for name in TASK_KINDS:
    task_named(name)
print(sorted({"rich", "matplotlib"} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True, check=True)
    assert done.stdout.strip() == "[]"
