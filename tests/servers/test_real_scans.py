"""Too slow for CI: SCANLOOM_FULL_MINUTES=3 .ci/server-tests -s tests/servers/test_real_scans.py"""

import json
import os

import pytest
from dags import run_dag
from samples import SHARED

from scanloom.registry.versions import load_registered, show_version

DATA, MINUTES = SHARED / "data/oct_layers", os.environ.get("SCANLOOM_FULL_MINUTES")

pytestmark = [
    pytest.mark.servers,
    pytest.mark.skipif(
        not (MINUTES and DATA.is_dir()), reason="needs SCANLOOM_FULL_MINUTES, and oct_layers in SCANLOOM_SHARED"
    ),
]


def test_the_full_preset_registers_a_model_from_s3(bucket, mlflow_server, tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")  # it runs alone, on all cores
    form = {"data_uri": bucket.upload(DATA, "oct"), "model_name": "oct", "preset": "full", "minutes": float(MINUTES)}
    done = run_dag(tmp_path / "kfp", "train", **form)
    assert done.returncode == 0, done.stdout[-3000:]
    model, version = load_registered("oct@champion", device="auto"), show_version("oct")
    assert model.generator and model.spec.architecture.genotype and model.spec.morphology.operations
    print(json.dumps({key: value for key, value in version.scores.items() if key.endswith("/dice")}))
