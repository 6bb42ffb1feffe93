"""A run's first task: it checks the form and the cluster, lists the scans, and decides which tasks run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from scanloom.config.schema import Config
from scanloom.errors import InputError, OutageError, ServerError
from scanloom.kubeflow.environment import CONFIG_MAP, REQUIRED_SETTINGS, is_in_cluster
from scanloom.kubeflow.failures import TaskFailed, reporting_failure
from scanloom.kubeflow.form import Form, StudyForm, given
from scanloom.kubeflow.notes import NOTIFIED, OUTCOME, POOL, Notes
from scanloom.kubeflow.outputs import Outputs, yes_or_no
from scanloom.kubeflow.pages import Outcome, describe_listing
from scanloom.kubeflow.pools import Placement, choose_pool
from scanloom.kubeflow.sizes import pool_outputs, size_of_files
from scanloom.kubeflow.task import PodRunner, opened
from scanloom.kubeflow.watchdog import pending_minutes
from scanloom.pipeline.graph import CHECK
from scanloom.pipeline.run_folder import Run, claim_folder, folder_in_store, start_in_store
from scanloom.pipeline.steps.convert import count_shards
from scanloom.pipeline.steps.fingerprint import Listed
from scanloom.pipeline.webhook import notify_failure
from scanloom.progress import say
from scanloom.storage.checks import check_store
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.root import home, is_remote
from scanloom.storage.store import WORK, digest


@dataclass(frozen=True)
class Request:
    """The fields of a form that are not settings."""

    data: str
    gpu_pool: str = "auto"
    gpu_count: str = "1"
    run_folder: str = "auto"
    kfp_run: str = ""


def check(form: Form, request: Request, *, even_if_unchanged: bool, listing: str) -> Outputs:
    """Return the outputs of the component `check`."""
    with _notifying(form.model_name, request):
        run, pool = start(form, request)
        with opened("check", run.folder) as runner:
            listed, goes_on = _list_scans(runner, listing, even_if_unchanged=even_if_unchanged)
            if goes_on:
                _check_registry(run.name)
            super_resolves = yes_or_no(run.config.super_resolution.method != "off")
            return _work(run, listed, pool) | {"Output": yes_or_no(goes_on), "super_resolves": super_resolves}


def check_study(form: StudyForm, request: Request, *, listing: str) -> Outputs:
    """Return the outputs of the component `check_study`."""
    with _notifying(form.shared.model_name, request):
        with showing_problems():
            study = form.study()
            study.shared, pool = _choose_device(study.shared, request)
        run = _start_run(study.shared, request, pool, study=digest(study))
        with opened("check", run.folder) as runner:
            study.save(run)
            listed, _ = _list_scans(runner, listing, even_if_unchanged=True)
            _check_registry(run.name, registers=False)
            return _work(run, listed, pool) | {"Output": "yes"}


def start(form: Form, request: Request) -> tuple[Run, Placement]:
    """Check the form, and make the run's folder."""
    with showing_problems():
        config, pool = _choose_device(form.config(), request)
    return _start_run(config, request, pool), pool


@contextmanager
def showing_problems() -> Iterator[None]:
    """Show the block's errors without redaction. Use this only where errors can quote just the form or config map."""
    try:
        yield
    except (InputError, ServerError) as error:
        raise TaskFailed(str(error)) from None


def check_cluster() -> None:
    """Check the config map and the store from inside a pod, as `scanloom kubeflow doctor` does from outside."""
    if is_in_cluster():
        missing = [key for key in REQUIRED_SETTINGS if not os.environ.get(key)]
        if missing:
            raise InputError(
                f"The config map {CONFIG_MAP!r} is missing from this namespace, or lacks {' and '.join(missing)}. "
                "Ask your operator to run `scanloom kubeflow doctor`."
            )
        require_remote_store()
        pending_minutes()
    retry_on_outage(check_store)(home())


def require_remote_store() -> None:
    if not is_remote(home().uri):
        raise InputError("SCANLOOM_STORE is a local path, which no other pod can see. Set it to s3://BUCKET/PREFIX.")


def _choose_device(config: Config, request: Request) -> tuple[Config, Placement]:
    """Check the request against the cluster. Return the GPU pool, and the settings with that pool's device."""
    pool = choose_pool(request.gpu_pool, request.gpu_count)
    is_local = bool(given(request.run_folder))
    if not (config.name or is_local):
        raise InputError("model_name is empty. Give the name to register.")
    if is_in_cluster() and is_local:
        raise InputError("run_folder is a local path, which no other pod can see. Leave it at auto.")
    if is_in_cluster() and not is_remote(request.data):
        raise InputError(f"data_uri is {request.data!r}, which no pod can see. Give it as s3://BUCKET/PREFIX.")
    if pool == Placement() and config.device == "cuda" and not is_local:
        raise InputError("device is cuda, but gpu_pool gives no GPU. Choose a pool.")
    check_cluster()
    if pool != Placement():  # with the device set, pods with and without a GPU compute the same budget
        config = config.model_copy(update={"device": "cuda"})
    return config, pool


def _start_run(config: Config, request: Request, pool: Placement, study: str = "") -> Run:
    local_folder = given(request.run_folder)
    data = request.data.strip()
    folder = local_folder or folder_in_store(config.name or "", request.kfp_run)
    with reporting_failure("check", folder, list(map(str, astuple(request)))):
        if local_folder:
            with claim_folder(data, folder, config, kfp_run=request.kfp_run, study=study) as run:
                Notes(run.folder).clear()
        else:
            run = start_in_store(data, config, request.kfp_run, study)
        Notes(run.folder).write(POOL, pool)
        return run


def _list_scans(runner: PodRunner, page: str, *, even_if_unchanged: bool) -> tuple[Listed, bool]:
    """Return the listing, and whether the run goes on."""
    runner.run_pod(CHECK)
    listed = runner.result("fingerprint", Listed)
    goes_on = even_if_unchanged or not listed.is_unchanged
    text = describe_listing(listed, goes_on=goes_on)
    say(text)
    if not goes_on:
        runner.run.store.root.delete(f"{WORK}/{listed.key}")  # a skipped run must not keep its list of names
        runner.notes.write(OUTCOME, Outcome(summary=text))  # kfp.local still runs the last task
    Path(page).write_text(text, encoding="utf-8")
    return listed, goes_on


def _check_registry(name: str, *, registers: bool = True) -> None:
    from scanloom.registry.access import check_access  # a run on unchanged data need not load MLflow

    try:
        check_access(name, registers=registers)
    except OutageError:
        say("MLflow cannot be reached. The run goes on, and needs it only at its end.")
    except InputError as error:
        raise TaskFailed(str(error)) from None


def _work(run: Run, listed: Listed, pool: Placement) -> Outputs:
    """The outputs that a training run and a study have in common."""
    shards = count_shards(run, listed) if is_in_cluster() else 1  # kfp.local cannot loop on a condition
    return {
        "run_folder": run.folder,
        "folds": [str(fold) for fold in range(run.config.folds)],
        "has_shards": yes_or_no(shards > 1),
        "shards": [f"{shard} of {shards}" for shard in range(1, shards + 1)],
        **pool_outputs(pool),
        **size_of_files(listed.data).outputs(Placement()),
    }


@contextmanager
def _notifying(name: str, request: Request) -> Iterator[None]:
    """Call the webhook on a failure, because on a cluster no task follows a failed first task.

    Under kfp.local, the last task does follow. The note `NOTIFIED` stops the last task from calling the webhook again.
    """
    try:
        yield
    except TaskFailed, Exception:
        notify_failure(name, request.kfp_run)
        if not is_in_cluster():
            with suppress(InputError, ServerError, OSError):
                folder = given(request.run_folder) or folder_in_store(name, request.kfp_run)
                Notes(folder).write(NOTIFIED, request.kfp_run)
        raise
