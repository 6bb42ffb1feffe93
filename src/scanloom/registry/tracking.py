"""One MLflow run for each model, each study and each training run of a study.

Run ids are always passed explicitly, so an MLflow run that the caller has open is never used.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from scanloom.errors import InputError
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
    """Log a finished run, and return its id.

    `identity` is a tag and its value. A second call with the same `identity` reuses the MLflow run.
    """
    tag, value = identity
    tags = {tag: value}
    if parent:
        tags[MLFLOW_PARENT_RUN_ID] = parent
    with connect() as client:
        experiment_id = _experiment_id(client, name)
        earlier = client.search_runs([experiment_id], f"tags.`{tag}` = '{value}'")
        if earlier and earlier[0].info.status == "FINISHED":
            return earlier[0].info.run_id
        if earlier:
            run = earlier[0]
        else:
            run = client.create_run(experiment_id, tags=tags, run_name=title[:250] if title else None)
        run_id = run.info.run_id
        # Every attempt uses the same timestamp, so MLflow drops the points that are sent twice.
        started = run.info.start_time
        metrics = [Metric(key, value, started, step) for key, curve in curves.items() for step, value in curve]
        params = [Param(key, value) for key, value in settings.items() if key not in run.data.params]
        client.log_batch(run_id, metrics, params)
        if files:
            client.log_artifacts(run_id, str(files))
        client.set_terminated(run_id)
        return run_id


def _experiment_id(client: MlflowClient, name: str) -> str:
    if not client.get_experiment_by_name(name):
        try:
            client.create_experiment(name, artifact_location())
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another run has just created it
                raise
    experiment = client.get_experiment_by_name(name)
    assert experiment
    if experiment.lifecycle_stage != "active":
        raise InputError(
            f"MLflow's experiment {name!r} has been deleted. "
            f"Run `mlflow experiments restore -x {experiment.experiment_id}`, and then run this command again."
        )
    return str(experiment.experiment_id)


def attach_text(run_id: str, name: str, text: str) -> None:
    with connect() as client:
        client.log_text(run_id, text, name)
