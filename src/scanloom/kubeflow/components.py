"""The components' functions. KFP copies each one's text into its YAML, so each imports the package itself.

An argument named after a step's result is the key that this step returned.
"""

from kfp.dsl import HTML, Metrics, Output


def start(data: str, run_folder: str, model_name: str, preset: str, minutes: float, steps: int, settings: str) -> None:
    """Checks the settings, and claims the run folder."""
    from scanloom.kubeflow import tasks

    options = {"name": model_name, "preset": preset, "minutes": minutes, "steps": steps}
    tasks.start(data, run_folder, options, settings)


def fingerprint(run_folder: str) -> str:
    """Lists the data, and digests its content."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("fingerprint", run_folder)


def convert(run_folder: str, listed: str) -> str:
    """Audits every case, and brings it to one form."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("convert", run_folder, listed=listed)


def split(run_folder: str, converted: str) -> str:
    """Gives each patient a pseudonym and a side, through the ledger."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("split", run_folder, converted=converted)


def super_resolve(run_folder: str, split: str) -> str:
    """Fits SRGAN on the training patients, where the settings ask for it."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("super_resolve", run_folder, split=split)


def plan(run_folder: str, split: str, resolved: str) -> str:
    """Infers spacing, normalisation, patch and network size."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("plan", run_folder, split=split, resolved=resolved)


def preprocess(run_folder: str, split: str, resolved: str, planned: str) -> str:
    """Applies the plan to the training and validation cases."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("preprocess", run_folder, split=split, resolved=resolved, planned=planned)


def search(run_folder: str, split: str, prepared: str) -> str:
    """Searches NAS-Unet's cells, and tries the result against the planned U-Net."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("search", run_folder, split=split, prepared=prepared)


def list_folds(run_folder: str, split: str, prepared: str, searched: str) -> list:
    """Lists a training job for each fold."""
    from scanloom.kubeflow.tasks import fold_jobs

    return fold_jobs(run_folder, split=split, prepared=prepared, searched=searched)


def train(run_folder: str, job: str) -> str:
    """Trains the chosen network on one fold."""
    import json

    from scanloom.kubeflow.tasks import run_step

    return run_step("train", run_folder, **json.loads(job), in_parallel=True)


def assemble(run_folder: str, split: str, resolved: str, prepared: str, searched: str, folds: list) -> str:
    """Joins the folds into one model, and settles its post-processing."""
    from scanloom.kubeflow.tasks import run_step

    return run_step(
        "assemble", run_folder, split=split, resolved=resolved, prepared=prepared, searched=searched, folds=folds
    )


def evaluate(run_folder: str, split: str, assembled: str) -> str:
    """Scores the model on the test patients."""
    from scanloom.kubeflow.tasks import run_step

    return run_step("evaluate", run_folder, split=split, assembled=assembled)


def register(run_folder: str, split: str, resolved: str, searched: str, assembled: str, evaluated: str) -> str:
    """Records the run in MLflow, and registers its model."""
    from scanloom.kubeflow.tasks import run_step

    return run_step(
        "register",
        run_folder,
        split=split,
        resolved=resolved,
        searched=searched,
        assembled=assembled,
        evaluated=evaluated,
    )


def report(
    run_folder: str,
    split: str,
    resolved: str,
    searched: str,
    assembled: str,
    evaluated: str,
    registered: str,
    page: Output[HTML],
    scores: Output[Metrics],
) -> None:
    """Writes the owner's report, and shows the shared one with the test scores."""
    from scanloom.kubeflow.tasks import export_report, run_step

    key = run_step(
        "report",
        run_folder,
        split=split,
        resolved=resolved,
        searched=searched,
        assembled=assembled,
        evaluated=evaluated,
        registered=registered,
    )
    for metric, value in export_report(run_folder, key, page.path).items():
        scores.log_metric(metric, value)


FUNCTIONS = (
    start,
    fingerprint,
    convert,
    split,
    super_resolve,
    plan,
    preprocess,
    search,
    list_folds,
    train,
    assemble,
    evaluate,
    register,
    report,
)
