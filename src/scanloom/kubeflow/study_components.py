"""The compare pipeline's own components. They follow the rules at the top of `components.py`."""

# mypy: disable-error-code="valid-type"

from typing import NamedTuple

from kfp.dsl import HTML, Markdown, Output, PipelineTaskFinalStatus


def check_study(
    data: str,
    model_name: str,
    study: str,
    vary: str,
    tune: str,
    minutes: str,
    folds: str,
    seeds: str,
    labels: str,
    other_settings: str,
    gpu_pool: str,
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
        ("gpu_or_disk", str),
        ("node_selector", dict),
        ("tolerations", list),
        ("memory_request", str),
        ("memory_limit", str),
        ("disk", str),
    ],
):
    """Checks the form, the store and MLflow, and lists the scans."""
    from scanloom.kubeflow import first_task
    from scanloom.kubeflow.form import Form, StudyForm
    from scanloom.kubeflow.outputs import as_outputs

    shared = Form(model_name, minutes=minutes, folds=folds, other_settings=other_settings)
    form = StudyForm(shared, source=study, vary=vary, tune=tune, seeds=seeds, labels=labels)
    request = first_task.Request(data, gpu_pool=gpu_pool, run_folder=run_folder, kfp_run=kfp_run)
    return as_outputs(check_study, first_task.check_study(form, request, listing=listing.path))


def audit_study(run_folder: str, audit_findings: Output[Markdown]) -> NamedTuple(
    "Size", [("memory_request", str), ("memory_limit", str), ("disk", str), ("amount", str)]
):
    """Audits and splits the cases as the training pipeline does, and checks that the study fits the cases."""
    from scanloom.kubeflow import study_tasks
    from scanloom.kubeflow.outputs import as_outputs

    return as_outputs(audit_study, study_tasks.audit(run_folder, audit_findings.path))


def prepare_fold(run_folder: str, item: str) -> None:
    """Super-resolves, plans and preprocesses for all training runs on one fold."""
    from scanloom.kubeflow import study_tasks

    study_tasks.prepare_fold(run_folder, int(item))


def list_fits(
    run_folder: str,
) -> NamedTuple(
    "Listed", [("Output", list), ("memory_request", str), ("memory_limit", str), ("disk", str), ("amount", str)]
):
    """Joins the folds' lists of training runs."""
    from scanloom.kubeflow import study_tasks
    from scanloom.kubeflow.outputs import as_outputs

    return as_outputs(list_fits, study_tasks.list_groups(run_folder))


def fit_setting(run_folder: str, item: str) -> None:
    """Searches, trains and scores one setting on one fold, with one seed."""
    from scanloom.kubeflow import study_tasks

    study_tasks.train_group(run_folder, item)


def compare(run_folder: str) -> None:
    """Compares the settings, writes the report, and records the study in MLflow."""
    from scanloom.kubeflow import study_tasks

    study_tasks.compare(run_folder)


def study_results(
    model_name: str,
    run_folder: str,
    kfp_run: str,
    status: PipelineTaskFinalStatus,
    summary: Output[Markdown],
    report: Output[HTML],
) -> None:
    """Shows the report, or the cause of a failure."""
    from scanloom.kubeflow import last_task

    last_task.show_run(model_name, run_folder, kfp_run, summary=summary.path, report=report.path)
