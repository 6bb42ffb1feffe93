"""A run folder: the data and settings that it belongs to, and the locks that keep other runs out."""

import json
import re
import shlex
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from filelock import Timeout
from pydantic import BaseModel, Field

from scanloom.config.loading import format_config, load_config
from scanloom.config.schema import Config
from scanloom.data.cache import CaseCache
from scanloom.data.layouts.find import local_path
from scanloom.data.layouts.patterns import Patterns
from scanloom.data.layouts.registry import names_a_file
from scanloom.data.open_data import open_data
from scanloom.errors import InputError
from scanloom.imaging.io.files import is_clutter
from scanloom.migrations.formats import RUN_FORMAT
from scanloom.pipeline.replacement import (
    CONFIG_FILE,
    FITS_FOLDER,
    MODEL_FOLDER,
    RESULTS,
    RUN_FILE,
    STUDY_FILE,
    STUDY_RESULTS,
    STUDY_RESULTS_FILE,
    SUCCESSOR,
    complete_replacement,
    replace_with_successor,
)
from scanloom.planning.settings import PlanSettings
from scanloom.storage.files import file_lock, refuse_linked_folder, remove_partial
from scanloom.storage.permissions import restrict
from scanloom.storage.root import home, is_remote, open_root
from scanloom.storage.store import WORK, Store

LOCK_FILE = ".lock"
# The host process of `--runner docker` holds this lock, because its first container needs LOCK_FILE.
RUNNER_LOCK_FILE = ".runner-lock"
TASK_LOCK_PREFIX = ".task-lock-"
# These confirm something to the ledger, and need not be repeated.
FOR_ONE_RUN = ("data.new_patients", "data.relabelled")
WAY_OUT = "Choose another --out, or replace its results with --overwrite."


class Run(BaseModel):
    format: int = RUN_FORMAT.current
    folder: str  # `folder`, `data` and `cache` are each a path or an S3 prefix
    data: str
    cache: str  # converted cases
    name: str
    config: Config  # the settings that the user asked for
    written: Config | None = None  # the settings last written to config.yaml, for detecting later edits
    patterns: Patterns = Patterns()  # those that were found in the data, for config.yaml
    kfp_run: str = ""
    study: str = ""  # in a study's folder, a digest of the study
    work_in: str = ""  # in a study's training run, the study's folder
    # With --overwrite, the run writes its results into `SUCCESSOR` until they are whole.
    is_successor: bool = Field(default=False, exclude=True)

    @property
    def store(self) -> Store:
        results = f"{self.folder}/{SUCCESSOR}" if self.is_successor else self.folder
        return Store(open_root(results), open_root(self.work_in or self.folder))

    @property
    def keeps_results(self) -> bool:
        """Whether the folder holds a model or a study's results that nobody has asked to replace."""
        if self.is_successor or self.work_in or is_remote(self.folder):
            return False
        return Path(self.folder, STUDY_RESULTS_FILE if self.study else MODEL_FOLDER).exists()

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

    @classmethod
    def open_latest(cls, folder: str) -> Run:
        """The run that has been started to replace the folder's results, or else the folder's own run."""
        if not is_remote(folder) and Path(folder, SUCCESSOR, RUN_FILE).exists():
            return cls.open(f"{folder}/{SUCCESSOR}").model_copy(update={"folder": folder, "is_successor": True})
        return cls.open(folder)

    @property
    def config_file(self) -> Path:
        return self.store.root.local(CONFIG_FILE)

    def write_config(self, plan: PlanSettings | None = None) -> None:
        """Write config.yaml with the plan filled in, so that it can be edited and used again."""
        if self.keeps_results and self.config_file.exists():
            return
        data = replace(self.config.data, new_patients=False, relabelled=())  # the file may be used for later runs
        resolved = self.config.model_copy(update={"plan": plan or self.config.plan, "data": data})
        self._save(written=None)  # so that an interruption between the two writes does not look like an edit
        self.store.publish(CONFIG_FILE, format_config(resolved, self.patterns))
        self._save(written=resolved)

    def record_patterns(self, patterns: Patterns) -> None:
        if patterns != self.patterns:
            self.patterns = patterns
            self.write_config()

    def remove_results(self) -> None:
        names = list(RESULTS)
        if self.store.root.read(STUDY_FILE) is not None:
            names += STUDY_RESULTS
        for name in names:
            self.store.publish(name, None)

    def succeed_earlier_run(self) -> None:
        """Put a successor's results in the place of the folder's earlier ones. Call this when they are whole."""
        if self.is_successor:
            replace_with_successor(Path(self.folder))

    def _save(self, written: Config | None) -> None:
        self.store.publish(RUN_FILE, self.model_copy(update={"written": written}).model_dump_json(indent=1))


def _differences(one: Config, other: Config) -> list[str]:
    others = other.flat()
    return [key for key, value in one.flat().items() if value != others[key] and key not in FOR_ONE_RUN]


def _check_folder(out: Path, run: Run) -> None:
    """Refuse a folder where starting would replace something that is not this run's."""
    earlier = Run.open(run.folder)
    file = out / CONFIG_FILE
    if earlier.data != run.data:
        raise InputError(f"{out} holds a run on other data ({earlier.data}). {WAY_OUT}")
    if earlier.study != run.study and (out / (FITS_FOLDER if earlier.study else MODEL_FOLDER)).exists():
        raise InputError(f"{out} holds {'another study' if earlier.study else 'a finished run'}. {WAY_OUT}")
    changed = _differences(earlier.config, run.config)
    if changed and (out / MODEL_FOLDER).exists():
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


def _continues_successor(run: Run) -> bool:
    """Whether this is the first container of a run that the host has started with --overwrite."""
    if not (run.kfp_run and Path(run.folder, SUCCESSOR, RUN_FILE).exists()):
        return False
    started = Run.open_latest(run.folder)
    return (started.data, started.study) == (run.data, run.study) and not _differences(started.config, run.config)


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
        return file_lock(lock).acquire(blocking=False)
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
    """Start or resume a run in a local folder, and keep other runs out of it meanwhile.

    With `overwrite`, the folder's results stay as they are until the new ones are whole.
    """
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
    if out.exists() and not (out / RUN_FILE).exists() and not all(map(is_clutter, out.iterdir())):
        raise InputError(f"{out} is not empty, and is not a run folder. Choose another --out.")
    with hold(out / LOCK_FILE), nullcontext() if kfp_run else hold(out / RUNNER_LOCK_FILE):
        for lock in list(out.glob(f"{TASK_LOCK_PREFIX}*")):
            with hold(lock, "A container"):
                lock.unlink(missing_ok=True)
        complete_replacement(out)
        if overwrite or _continues_successor(run):
            for name in MODEL_FOLDER, FITS_FOLDER:
                refuse_linked_folder(out / name)
            run.is_successor = any((out / name).exists() for name in (MODEL_FOLDER, STUDY_FILE))
        elif (out / RUN_FILE).exists():
            earlier = Run.open(run.folder)
            # A finished run's own config.yaml spells out what that run worked out itself, so it asks for the same run.
            if run.keeps_results and earlier.written and not _differences(earlier.written, run.config):
                run.config = earlier.config
            _check_folder(out, run)
        if kfp_run and not run.is_successor:  # later tasks must not take an abandoned successor for this run
            (out / SUCCESSOR / RUN_FILE).unlink(missing_ok=True)
        remove_partial(out)
        restrict(out / WORK)  # release 0.1 left it readable
        run.write_config()
        yield run
