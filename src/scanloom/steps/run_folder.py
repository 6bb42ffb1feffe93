"""A run folder: whose it is, and the settings that it was started with."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from scanloom.cases.find import find_cases, local_path
from scanloom.errors import InputError, require_format
from scanloom.imaging.files import is_clutter
from scanloom.networks.device import Device
from scanloom.preprocess.settings import PlanSettings
from scanloom.steps.config import Config
from scanloom.steps.load_config import format_config, load_config
from scanloom.storage.store import Store

FORMAT = 1
RUN_FILE, CONFIG_FILE, LOCK_FILE = "run.json", "config.yaml", ".lock"
RESULTS = ("model", "metrics.json", "report.html", "genotype.json", "cells.svg")
WAY_OUT = "Choose another --out, or replace its results with --overwrite."


class Run(BaseModel):
    format: int = FORMAT
    folder: Path
    data: Path
    config: Config  # as it was asked for
    written: Config | None = None  # as it was written to config.yaml, to tell what someone has edited since

    @property
    def store(self) -> Store:
        return Store(self.folder)

    @property
    def name(self) -> str:
        folder = self.data if self.data.is_dir() else self.data.parent
        return self.config.name or "-".join(re.findall(r"\w[\w.-]*", folder.name))[:100] or "model"

    @classmethod
    def open(cls, folder: Path) -> "Run":
        try:
            stored = json.loads((folder / RUN_FILE).read_bytes())
            require_format(stored["format"], FORMAT, folder)
            return cls.model_validate({**stored, "folder": folder})
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder / RUN_FILE} is damaged, or is not scanloom's. {WAY_OUT}") from error

    def check_folder(self) -> None:
        """Refuse a folder where starting would replace something that is not this run's."""
        if not (self.folder / RUN_FILE).exists():
            if self.folder.exists() and not all(map(is_clutter, self.folder.iterdir())):
                raise InputError(f"{self.folder} is not empty, and is not a run folder. Choose another --out.")
            return
        earlier, file = Run.open(self.folder), self.folder / CONFIG_FILE
        if earlier.data != self.data:
            raise InputError(f"{self.folder} holds a run on other data ({earlier.data}). {WAY_OUT}")
        if (self.folder / "model").exists() and (changed := _differences(earlier.config, self.config)):
            raise InputError(
                f"{self.folder} holds a finished run with other settings ({', '.join(changed)}). {WAY_OUT}"
            )
        if earlier.written and file.exists():
            found = load_config(file)
            if lost := [key for key in _differences(earlier.written, found) if key in _differences(found, self.config)]:
                raise InputError(
                    f"{file} was edited ({', '.join(lost)}). Add --config {file}, or discard it with --overwrite."
                )

    def write_config(self, plan: PlanSettings | None = None) -> None:
        """Write config.yaml with the plan filled in, so that it can be edited and used again."""
        resolved = self.config.model_copy(update={"plan": plan or self.config.plan})
        self._save(written=None)  # so that a stop between the two writes is not taken for an edit
        self.store.publish(CONFIG_FILE, format_config(resolved))
        self._save(written=resolved)

    def _save(self, written: Config | None) -> None:
        self.store.publish(RUN_FILE, self.model_copy(update={"written": written}).model_dump_json(indent=1))


def _differences(one: Config, other: Config) -> list[str]:
    others = other.flat()
    return [key for key, value in one.flat().items() if value != others[key]]


@contextmanager
def claim_folder(data: str | Path, out: Path, config: Config, *, overwrite: bool = False) -> Iterator[Run]:
    """Start or resume a run in `out`, and keep other runs out of it meanwhile."""
    run = Run(folder=out.absolute(), data=local_path(data), config=config)
    find_cases(run.data).refuse_output_inside(out, run.data)
    Device.named(config.device)
    if not (overwrite and (out / RUN_FILE).exists()):
        run.check_folder()
    try:
        lock = FileLock(out / LOCK_FILE).acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"Another run is using {out}. Wait for it, or choose another --out.") from error
    with lock:
        for name in RESULTS if overwrite else ():
            run.store.publish(name, None)
        run.write_config()
        yield run
