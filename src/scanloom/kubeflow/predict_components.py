"""The predict pipeline's own components. They follow the rules at the top of `components.py`."""

# mypy: disable-error-code="valid-type"

from typing import NamedTuple

from kfp.dsl import Markdown, Output, PipelineTaskFinalStatus


def check_prediction(model: str, scans: str, gpu_pool: str, kfp_run: str) -> NamedTuple(
    "Checked",
    [
        ("Output", str),
        ("run_folder", str),
        ("version", str),
        ("gpu_or_disk", str),
        ("node_selector", dict),
        ("tolerations", list),
        ("memory_request", str),
        ("memory_limit", str),
        ("disk", str),
        ("amount", str),
    ],
):
    """Checks the form and the store, and looks up the model's version."""
    from scanloom.kubeflow import predict_tasks
    from scanloom.kubeflow.outputs import as_outputs

    return as_outputs(check_prediction, predict_tasks.check(model, scans, gpu_pool=gpu_pool, kfp_run=kfp_run))


def predict(run_folder: str, model: str, scans: str, masks: str, overwrite: bool) -> None:
    """Writes a mask for each scan."""
    from scanloom.kubeflow import predict_tasks

    predict_tasks.predict(run_folder, model=model, scans=scans, masks=masks, overwrite=overwrite)


def prediction_results(kfp_run: str, status: PipelineTaskFinalStatus, summary: Output[Markdown]) -> None:
    """Shows how many scans were predicted, or the cause of a failure."""
    from scanloom.kubeflow import last_task

    last_task.show_prediction(kfp_run, summary=summary.path)
