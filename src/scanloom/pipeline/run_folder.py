"""A run folder: the data and settings that it belongs to, and the locks that keep other runs out."""

import json
import re
import shlex
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from scanloom.config.loading import format_config, load_config
from scanloom.config.schema import Config
from scanloom.data.cache import CaseCache
from scanloom.data.layouts.find import local_path
from scanloom.data.layouts.registry import names_a_file
from scanloom.data.open_data import open_data
from scanloom.errors import InputError
from scanloom.imaging.io.files import is_clutter
from scanloom.migrations.formats import RUN_FORMAT
from scanloom.planning.settings import PlanSettings
from scanloom.storage.files import remove_partial
from scanloom.storage.root import home, is_remote, open_root
from scanloom.storage.store import WORK, Store

RUN_FILE = "run.json"
CONFIG_FILE = "config.yaml"
LOCK_FILE = ".lock"
# The host process of `--runner docker` holds this lock, because its first container needs LOCK_FILE.
RUNNER_LOCK_FILE = ".runner-lock"
TASK_LOCK_PREFIX = ".task-lock-"
STUDY_FILE = "study.json"
FITS_FOLDER = "fits"  # holds a run folder for each of a study's training runs
RESULTS = ("report.html", "metrics.json", "genotype.json", "cells.svg", "model")
STUDY_RESULTS = (
    "results.json",
    "summary.csv",
    "comparisons.csv",
    "patients.csv",
    "inf_net.csv",
    "tables.tex",
    "violins.svg",
    FITS_FOLDER,
    STUDY_FILE,
)
WAY_OUT = "Choose another --out, or replace its results with --overwrite."


class Run(BaseModel):
    format: int = RUN_FORMAT.current
    folder: str  # `folder`, `data` and `cache` are each a path or an S3 prefix
    data: str
    cache: str  # converted cases
    name: str
    config: Config  # the settings that the user asked for
    written: Config | None = None  # the settings last written to config.yaml, for detecting later edits
    kfp_run: str = ""
    study: str = ""  # in a study's folder, a digest of the study
    work_in: str = ""  # in a study's training run, the study's folder

    @property
    def store(self) -> Store:
        return Store(open_root(self.folder), open_root(self.work_in or self.folder))

    @property
    def cases(self) -> CaseCache:
        return CaseCache(open_root(self.cache))

    @classmethod
    def open(cls, folder: str) -> Run:
        try:
            stored = json.loads(open_root(folder).read(RUN_FILE) or "")
            stored = RUN_FORMAT.upgrade(stored, folder)
            return cls.model_validate({**stored, "folder": folder})
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder}/{RUN_FILE} is damaged, or is not scanloom's. {WAY_OUT}") from error

    def write_config(self, plan: PlanSettings | None = None) -> None:
        """Write config.yaml with the plan filled in, so that it can be edited and used again."""
        resolved = self.config.model_copy(update={"plan": plan or self.config.plan})
        self._save(written=None)  # so that an interruption between the two writes does not look like an edit
        self.store.publish(CONFIG_FILE, format_config(resolved))
        self._save(written=resolved)

    def remove_results(self) -> None:
        names = list(RESULTS)
        if self.store.root.read(STUDY_FILE) is not None:
            names += STUDY_RESULTS
        for name in names:
            self.store.publish(name, None)

    def _save(self, written: Config | None) -> None:
        self.store.publish(RUN_FILE, self.model_copy(update={"written": written}).model_dump_json(indent=1))


def _differences(one: Config, other: Config) -> list[str]:
    others = other.flat()
    return [key for key, value in one.flat().items() if value != others[key]]


def _check_folder(out: Path, run: Run) -> None:
    """Refuse a folder where starting would replace something that is not this run's."""
    if not (out / RUN_FILE).exists():
        if out.exists() and not all(map(is_clutter, out.iterdir())):
            raise InputError(f"{out} is not empty, and is not a run folder. Choose another --out.")
        return
    earlier = Run.open(run.folder)
    file = out / CONFIG_FILE
    if earlier.data != run.data:
        raise InputError(f"{out} holds a run on other data ({earlier.data}). {WAY_OUT}")
    if earlier.study != run.study and (out / (FITS_FOLDER if earlier.study else "model")).exists():
        raise InputError(f"{out} holds {'another study' if earlier.study else 'a finished run'}. {WAY_OUT}")
    changed = _differences(earlier.config, run.config)
    if changed and (out / "model").exists():
        raise InputError(f"{out} holds a finished run with other settings ({', '.join(changed)}). {WAY_OUT}")
    if earlier.written and file.exists():
        found = load_config(file)
        not_taken_over = _differences(found, run.config)
        lost = [key for key in _differences(earlier.written, found) if key in not_taken_over]
        if lost:
            raise InputError(
                f"{file} was edited ({', '.join(lost)}). "
                f"Add --config {shlex.quote(str(file))}, or discard it with --overwrite."
            )


def locate_data(data: str | Path) -> str:
    return str(data).rstrip("/") if is_remote(data) else str(local_path(data))


def model_name(data: str, config: Config) -> str:
    """The name that the settings give, or else one made from the data folder's name."""
    if config.name:
        return config.name
    path = Path(data)
    is_file = names_a_file(data) if is_remote(data) else path.is_file()
    folder = path.parent if is_file else path
    return "-".join(re.findall(r"\w[\w.-]*", folder.name))[:100] or "model"


def start_in_store(data: str, config: Config, kfp_run: str, study: str = "") -> Run:
    """Start a cluster's run in a new folder in the store. Runs of one model share their converted cases."""
    data = locate_data(data)
    name = model_name(data, config)
    folder = folder_in_store(name, kfp_run)
    run = Run(
        folder=folder, data=data, cache=shared_cache(name), name=name, config=config, kfp_run=kfp_run, study=study
    )
    run.write_config()
    return run


def folder_in_store(name: str, kfp_run: str) -> str:
    return f"{home().uri}/runs/{name}/{kfp_run}"


def shared_cache(name: str) -> str:
    return f"{home().uri}/cases/{name}"


def hold(lock: Path, holder: str = "Another run") -> AbstractContextManager:
    try:
        return FileLock(lock).acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"{holder} is using {lock.parent}. Wait for it, or choose another --out.") from error


@contextmanager
def hold_for_task(folder: str) -> Iterator[None]:
    """Lock a local run folder against new runs while a task runs.

    Each task takes its own lock, because its container keeps running if the runner is killed.
    """
    if is_remote(folder):
        yield
        return
    lock = Path(folder, TASK_LOCK_PREFIX + uuid.uuid4().hex)
    try:
        with hold(lock):
            yield
    finally:
        lock.unlink(missing_ok=True)


@contextmanager
def claim_folder(
    data: str | Path, out: str | Path, config: Config, *, overwrite: bool = False, kfp_run: str = "", study: str = ""
) -> Iterator[Run]:
    """Start or resume a run in a local folder, and keep other runs out of it meanwhile."""
    if is_remote(out):
        raise InputError(f"{out}: the run folder must be local. Choose another --out.")
    data, out = locate_data(data), Path(out).absolute()
    run = Run(
        folder=str(out),
        data=data,
        cache=f"{out}/{WORK}/cases",
        name=model_name(data, config),
        config=config,
        kfp_run=kfp_run,
        study=study,
    )
    if not is_remote(data):
        open_data(data, config.data).refuse_output_inside(out, data)
    if not (overwrite and (out / RUN_FILE).exists()):
        _check_folder(out, run)
    with hold(out / LOCK_FILE), nullcontext() if kfp_run else hold(out / RUNNER_LOCK_FILE):
        for lock in list(out.glob(f"{TASK_LOCK_PREFIX}*")):
            with hold(lock, "A container"):
                lock.unlink(missing_ok=True)
        remove_partial(out)
        if overwrite and not study:  # a study removes old results later, after its check against the data
            run.remove_results()
        run.write_config()
        yield run
