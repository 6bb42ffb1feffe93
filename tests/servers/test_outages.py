"""MinIO and MLflow, each killed in mid-run and started again a minute later."""

import subprocess
import sys
import threading
from collections import Counter

import pytest
from mlflow import MlflowClient
from samples import write_2d_dataset

from scanloom.registry.versions import list_versions

pytestmark = pytest.mark.servers

SECONDS_AWAY = 60
CUES = "A checkpoint is stored", "S3 cannot be reached. Trying again", "never"
# A cluster's run, with all its files in S3, but in one process.
RUN = """
import sys
import monai  # now, so that its import takes none of the minute in which the run must reach MLflow
from scanloom.pipeline import checkpoints
from scanloom.config import loading
from scanloom.pipeline import local
from scanloom.pipeline import run_folder
from scanloom.training import loop
loop.SECONDS_BETWEEN_CHECKPOINTS, save = 0.2, checkpoints.CheckpointFiles.save
checkpoints.CheckpointFiles.save = lambda *args: (save(*args), print("A checkpoint is stored", file=sys.stderr))
config = loading.load_config(overrides={"name": "away", "steps": 300})
local.run_steps(run_folder.start_in_store(sys.argv[1], config, "1"))
"""


def test_a_run_outlasts_both_with_all_its_metrics(minio, bucket, mlflow_server, tmp_path, monkeypatch):
    monkeypatch.setenv("SCANLOOM_WAIT_MINUTES", "10")
    (mlflow, _), data = mlflow_server, bucket.upload(write_2d_dataset(tmp_path / "data", "abcdefghij"), "data")
    run = subprocess.Popen([sys.executable, "-c", RUN, data], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    said, timers = "", []
    for line in run.stderr:
        said += line
        # MinIO goes in mid-fit, and MLflow when the run next waits for MinIO, so before it registers.
        if line.startswith(CUES[len(timers)]):
            for timer in timers:
                timer.join()
            (server := mlflow if timers else minio).stop()
            timers.append(threading.Timer(SECONDS_AWAY, server.start))
            timers[-1].start()
    for timer in timers:
        timer.join()
    assert run.wait() == 0, said[-3000:]
    assert not run.stdout.read(), "that is where --json prints"
    assert "goes on without this checkpoint" in said and "MLflow cannot be reached. Trying again" in said

    (version,) = list_versions()
    client = MlflowClient(mlflow.url)
    metrics = client.get_run(version.run_id).data.metrics
    steps = Counter(point.step for point in client.get_metric_history(version.run_id, "training/fold_0/loss"))
    assert version.aliases == ["champion"] and metrics["test/dice"] == version.dice > 0.8
    assert len(steps) == steps.total() == 50 and max(steps) == 300
    assert "store/runs/away/1/report.html" in bucket.names()
