"""The training pipeline's components. KFP copies each function's text into its YAML, so each has its own imports.

Each pod in `pipeline/graph.py` has a function with the same name here. An output named `Output` is "yes" or "no".
That output decides whether the next group of tasks runs. The memory and disk outputs set the next pods' resources;
see `sizes.Size`.
"""

# A named tuple must be defined in the signature, because KFP copies only the function, and no class outside it.
# mypy: disable-error-code="valid-type"

from typing import NamedTuple

from kfp.dsl import HTML, Markdown, Metrics, Output, PipelineTaskFinalStatus


def check(
    data: str,
    model_name: str,
    preset: str,
    minutes: str,
    folds: str,
    optimizer: str,
    search: str,
    super_resolution: str,
    start_from_champion: bool,
    retrain_if_unchanged: bool,
    other_settings: str,
    gpu_pool: str,
    gpu_count: str,
    run_folder: str,
    kfp_run: str,
    listing: Output[Markdown],
) -> NamedTuple(
    "Checked",
    [
        ("Output", str),
        ("run_folder", str),
        ("folds", list),
        ("has_shards", str),
        ("shards", list),
        ("super_resolves", str),
        ("has_gpu", str),
        ("gpu_or_disk", str),
        ("node_selector", dict),
        ("tolerations", list),
        ("memory_request", str),
        ("memory_limit", str),
        ("disk", str),
    ],
):
    """Checks the form, the store and MLflow, and lists the scans. The run ends here if nothing has changed."""
    from scanloom.kubeflow import first_task
    from scanloom.kubeflow.form import Form
    from scanloom.kubeflow.outputs import as_outputs

    form = Form(
        model_name=model_name,
        preset=preset,
        minutes=minutes,
        folds=folds,
        optimizer=optimizer,
        search=search,
        super_resolution=super_resolution,
        start_from_champion=start_from_champion,
        other_settings=other_settings,
    )
    request = first_task.Request(data, gpu_pool=gpu_pool, gpu_count=gpu_count, run_folder=run_folder, kfp_run=kfp_run)
    return as_outputs(
        check, first_task.check(form, request, even_if_unchanged=retrain_if_unchanged, listing=listing.path)
    )


def watch(run_folder: str, model_name: str, kfp_run: str) -> None:
    """Stops the run if one of its pods cannot start."""
    from scanloom.kubeflow import watchdog

    watchdog.watch(run_folder, model_name, kfp_run)


def convert(run_folder: str, item: str) -> None:
    """Converts one shard of the new scans."""
    from scanloom.kubeflow import tasks

    tasks.convert(run_folder, item)


def audit(run_folder: str, audit_findings: Output[Markdown]) -> NamedTuple(
    "Size", [("memory_request", str), ("memory_limit", str), ("disk", str), ("amount", str)]
):
    """Converts any remaining new scans, audits all cases, and gives each patient a pseudonym and a split."""
    from scanloom.kubeflow import tasks
    from scanloom.kubeflow.outputs import as_outputs

    return as_outputs(audit, tasks.audit(run_folder, audit_findings.path))


def super_resolve(run_folder: str) -> None:
    """Trains SRGAN on the training patients, and enlarges their scans."""
    from scanloom.kubeflow import tasks

    tasks.run_pod(run_folder, "super_resolve")


def plan(run_folder: str) -> None:
    """Chooses spacing, normalisation, patch and network size, by timing the pool's GPU."""
    from scanloom.kubeflow import tasks

    tasks.run_pod(run_folder, "plan")


def preprocess(
    run_folder: str,
) -> NamedTuple(
    "Preprocessed",
    [
        ("Output", str),
        ("training_amount", str),
        ("memory_request", str),
        ("memory_limit", str),
        ("disk", str),
        ("amount", str),
    ],
):
    """Applies the plan to the training and validation cases. Without a GPU pool, it first makes the plan."""
    from scanloom.kubeflow import tasks
    from scanloom.kubeflow.outputs import as_outputs

    return as_outputs(preprocess, tasks.preprocess(run_folder))


def search(run_folder: str) -> None:
    """Searches NAS-Unet's cells, and compares the result with the planned U-Net."""
    from scanloom.kubeflow import tasks

    tasks.run_pod(run_folder, "search")


def train(run_folder: str, item: str) -> None:
    """Trains the chosen network on one fold."""
    from scanloom.kubeflow import tasks

    tasks.train(run_folder, int(item))


def evaluate(run_folder: str) -> None:
    """Validates the model, scores it on the test patients, and compares it with the champion."""
    from scanloom.kubeflow import tasks

    tasks.run_pod(run_folder, "evaluate")


def register(run_folder: str) -> None:
    """Records the run in MLflow, registers its model, promotes it if the gate says so, and writes the report."""
    from scanloom.kubeflow import tasks

    tasks.register(run_folder)


def results(
    model_name: str,
    run_folder: str,
    kfp_run: str,
    status: PipelineTaskFinalStatus,
    summary: Output[Markdown],
    scores: Output[Metrics],
    report: Output[HTML],
) -> None:
    """Shows the scores and the report, or the cause of a failure."""
    # `status` is unused, but kfp.local recognises an exit task by that parameter.
    from scanloom.kubeflow import last_task

    shown = last_task.show_run(model_name, run_folder, kfp_run, summary=summary.path, report=report.path)
    scores.metadata.update(shown)
