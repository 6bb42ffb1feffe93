"""The compare pipeline's own components. What `components` says of their form holds here too."""

# mypy: disable-error-code="valid-type"

from typing import NamedTuple

from kfp.dsl import HTML, Output


def start_study(
    data: str,
    model_name: str,
    study: str,
    vary: str,
    tune: str,
    minutes: float,
    folds: int,
    seeds: str,
    labels: str,
    other_settings: str,
    gpu_pool: str,
    run_folder: str,
    kfp_run: str,
) -> NamedTuple(
    "Started",
    [
        ("run_folder", str),
        ("prepare_fold_gpus", str),
        ("prepare_fold_selector", dict),
        ("prepare_fold_tolerations", list),
        ("fit_setting_gpus", str),
        ("fit_setting_selector", dict),
        ("fit_setting_tolerations", list),
    ],
):
    """Checks the form, makes the study's folder, and says where the fits are to run."""
    from scanloom.kubeflow import study_tasks
    from scanloom.kubeflow.form import Form, StudyForm

    shared = Form(model_name, minutes=minutes, folds=folds, other_settings=other_settings)
    form = StudyForm(shared, study, vary, tune, seeds, labels)
    return study_tasks.start(data, form, gpu_pool=gpu_pool, run_folder=run_folder, kfp_run=kfp_run)


def list_study_folds(run_folder: str, split: str) -> list:
    """Checks the study against the data, and lists its folds."""
    from scanloom.kubeflow.study_tasks import fold_jobs

    return fold_jobs(run_folder, split)


def prepare_fold(run_folder: str, job: str, gpu_count: str = "0") -> str:
    """Super-resolves, plans and preprocesses for all fits of one fold."""
    import json

    from scanloom.kubeflow import study_tasks

    return study_tasks.prepare_fold(run_folder, **json.loads(job))


def list_fits(run_folder: str, by_fold: list) -> list:
    """Joins the folds' lists of fits."""
    import json

    return [job for jobs in by_fold for job in json.loads(jobs)]


def fit_setting(run_folder: str, job: str, gpu_count: str = "0") -> int:
    """Searches, trains and scores one setting on one fold, with one seed."""
    import json

    from scanloom.kubeflow.study_tasks import run_fits

    return run_fits(run_folder, **json.loads(job))


def report_study(run_folder: str, split: str, fitted: list, page: Output[HTML]) -> None:
    """Compares the settings, shows the report, and records the study in MLflow."""
    from scanloom.kubeflow.study_tasks import report

    print(f"{sum(fitted):.0f} fits have ended.")
    report(run_folder, split, page.path)


STUDY_FUNCTIONS = (start_study, list_study_folds, prepare_fold, list_fits, fit_setting, report_study)
