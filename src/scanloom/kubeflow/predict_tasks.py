"""The predict pipeline's tasks, before the last."""

from scanloom import load_model
from scanloom.data.audit.findings import count_kinds
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.errors import raise_problems
from scanloom.kubeflow.failures import reporting_failure
from scanloom.kubeflow.first_task import check_cluster, showing_problems
from scanloom.kubeflow.last_task import prediction_folder
from scanloom.kubeflow.notes import OUTCOME, POOL, Notes
from scanloom.kubeflow.outputs import Outputs
from scanloom.kubeflow.pages import Outcome, escape
from scanloom.kubeflow.pools import Placement, choose_pool
from scanloom.kubeflow.sizes import pool_outputs, size_of_files
from scanloom.kubeflow.task import take_gpus
from scanloom.progress import say
from scanloom.registry.versions import resolve_version
from scanloom.storage.outages import retry_on_outage


def check(model: str, scans: str, *, gpu_pool: str, kfp_run: str) -> Outputs:
    """Return the outputs of the component `check_prediction`."""
    with showing_problems():
        pool = choose_pool(gpu_pool, "1")
        check_cluster()
        version = retry_on_outage(resolve_version)(model.strip())
    folder = prediction_folder(kfp_run)
    with reporting_failure("check", folder, [scans.strip()]):
        Notes(folder).write(POOL, pool)
        size = size_of_files(open_data(scans.strip(), DataSettings(), with_labels=False))
        work = {"Output": "yes", "run_folder": folder, "version": f"{version.name}/{version.version}"}
        return pool_outputs(pool) | size.outputs(pool) | work


def predict(run_folder: str, *, model: str, scans: str, masks: str, overwrite: bool) -> None:
    from scanloom.inference.batch import predict_cases

    scans, masks = scans.strip(), masks.strip()
    notes = Notes(run_folder)
    with reporting_failure("predict", run_folder, [model, scans, masks]) as cause:
        take_gpus(notes.read(POOL, Placement) or Placement())
        outcome = predict_cases(load_model(f"models:/{model}"), scans, masks, DataSettings(), overwrite=overwrite)
        lines = [f"Scans predicted by {model}: {outcome.written}", *count_kinds(outcome.findings)]
        say("\n".join(lines))
        if outcome.problems:
            cause.learn_names(open_data(scans, DataSettings(), with_labels=False), model.partition("/")[0])
        raise_problems(outcome.problems)
        notes.write(OUTCOME, Outcome(summary="\n\n".join(["# The scans have been predicted", *map(escape, lines)])))
