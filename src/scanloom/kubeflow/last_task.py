"""A run's last task, which runs whatever has happened. It shows the results, or the cause of the failure.

The last task fails if the run has failed. KFP's Retry repeats only failed tasks, and the last task must run again
to show the results.
"""

from contextlib import suppress
from pathlib import Path

from scanloom.errors import InputError, ServerError
from scanloom.kubeflow.failures import TaskFailed
from scanloom.kubeflow.form import given
from scanloom.kubeflow.notes import FAILURE, NOTIFIED, OUTCOME, Notes
from scanloom.kubeflow.pages import Outcome
from scanloom.kubeflow.watchdog import describe_failed_pods
from scanloom.pipeline.run_folder import folder_in_store
from scanloom.pipeline.webhook import notify_failure
from scanloom.progress import say
from scanloom.storage.root import home, open_root

NO_CAUSE = "A step ended without giving a cause, or the run was stopped. Open the step that is marked red."


def prediction_folder(kfp_run: str) -> str:
    return f"{home().uri}/predictions/{kfp_run}"


def show_prediction(kfp_run: str, *, summary: str) -> None:
    _show(prediction_folder(kfp_run), summary=summary)


def show_run(model_name: str, run_folder: str, kfp_run: str, *, summary: str, report: str) -> dict[str, float]:
    """Show a training run or a study, and return its scores. If it has failed, call the webhook and fail."""
    folder = given(run_folder) or folder_in_store(model_name.strip(), kfp_run)
    try:
        return _show(folder, summary=summary, report=report).scores
    except TaskFailed:
        was_notified = False
        with suppress(InputError, ServerError):
            was_notified = Notes(folder).read(NOTIFIED, str) == kfp_run
        if not was_notified:
            notify_failure(model_name, kfp_run)
        raise


def _show(folder: str, *, summary: str, report: str | None = None) -> Outcome:
    """Show the run's outcome, or raise with the cause of its failure.

    Both are read from the run's notes, because some KFP versions report a failed group as still running.
    """
    notes = Notes(folder)
    try:
        outcome = notes.read(OUTCOME, Outcome)
        if outcome:
            say(outcome.summary)
            Path(summary).write_text(outcome.summary, encoding="utf-8")
            if report:
                page = open_root(folder).read(outcome.report_file) if outcome.report_file else None
                Path(report).write_bytes(page or b"")
            return outcome
        causes = [notes.read(name, str) or "" for name in notes.starting_with(FAILURE)]
    except (InputError, ServerError) as error:
        causes = [str(error)]
    raise TaskFailed("\n\n".join(dict.fromkeys(causes or describe_failed_pods() or [NO_CAUSE])))
