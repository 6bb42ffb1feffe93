"""One MLflow run for each model, study and study's fit. Run ids are explicit, so no surrounding run is picked up."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from mlflow.entities import Metric, Param
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from scanloom.registry.client import artifact_location, connect

STUDY_TAG = "scanloom.study"

Curve = Sequence[tuple[int, float]]


def record_run(
    name: str,
    identity: tuple[str, str],
    *,
    settings: Mapping[str, str],
    curves: Mapping[str, Curve],
    files: Path | None = None,
    title: str | None = None,
    parent: str | None = None,
) -> str:
    """Log a finished fit, and return the run's id. A second call with the same tag and value finds that run."""
    tag, value = identity
    tags = {tag: value} | ({MLFLOW_PARENT_RUN_ID: parent} if parent else {})
    with connect() as client:
        experiment = client.get_experiment_by_name(name)
        experiment_id = experiment.experiment_id if experiment else client.create_experiment(name, artifact_location())
        earlier = client.search_runs([experiment_id], f"tags.`{tag}` = '{value}'")
        if earlier and earlier[0].info.status == "FINISHED":
            return earlier[0].info.run_id
        run = earlier[0] if earlier else client.create_run(experiment_id, tags=tags, run_name=title and title[:250])
        run_id, now = run.info.run_id, int(time.time() * 1000)
        metrics = [Metric(key, value, now, step) for key, curve in curves.items() for step, value in curve]
        params = [Param(key, value) for key, value in settings.items() if key not in run.data.params]
        client.log_batch(run_id, metrics, params)
        if files:
            client.log_artifacts(run_id, str(files))
        client.set_terminated(run_id)
        return run_id


def attach_text(run_id: str, name: str, text: str) -> None:
    with connect() as client:
        client.log_text(run_id, text, name)
