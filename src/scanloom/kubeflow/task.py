"""A task at work in a run folder. It finds earlier tasks' results there, and leaves its own."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from tempfile import gettempdir

from scanloom.errors import InputError, ServerError
from scanloom.kubeflow.environment import is_in_cluster
from scanloom.kubeflow.failures import reporting_failure
from scanloom.kubeflow.notes import POOL, Notes
from scanloom.kubeflow.pools import Placement
from scanloom.pipeline.run_folder import Run, hold_for_task
from scanloom.pipeline.steps.fingerprint import Listed
from scanloom.storage.copies import disk_limit_bytes
from scanloom.storage.root import home, is_remote
from scanloom.storage.store import Result


@dataclass(frozen=True)
class Task:
    run: Run
    notes: Notes

    @property
    def pool(self) -> Placement:
        return self.notes.read(POOL, Placement) or Placement()

    def keep(self, result: Result, part: object = "") -> Result:
        """`part` tells several results of one kind apart, such as those of the folds."""
        self.notes.write(f"{type(result).__name__}{part}", result.key)
        return result

    def find(self, kind: type[Result], part: object = "") -> Result | None:
        """None if the task that makes it was skipped."""
        key = self.notes.read(f"{kind.__name__}{part}", str)
        return self.run.store.load(kind, key) if key else None

    def get(self, kind: type[Result], part: object = "") -> Result:
        if (result := self.find(kind, part)) is None:
            raise InputError(f"{self.run.folder} has lost the result of an earlier step. Start the run again.")
        return result


@contextmanager
def opened(name: str, folder: str) -> Iterator[Task]:
    with reporting_failure(name, folder) as cause, nullcontext() if is_remote(folder) else hold_for_task(folder):
        task = Task(Run.open(folder), Notes(folder))
        cause.public += [task.run.data, task.run.name, home().uri]
        try:
            yield task
        except Exception as error:
            if not isinstance(error, ServerError):  # or it would be waited for again
                with suppress(InputError, ServerError, OSError):
                    cause.learn_names(task.get(Listed).data, task.run.name)
            raise


def take_gpus(pool: Placement, count: int = 1) -> None:
    """In a pod that runs networks: refuse to go on without the pool's GPUs, and keep to the node's free disk."""
    if not (is_in_cluster() and int(pool.gpus)):
        return
    import torch

    if (found := torch.cuda.device_count() if torch.cuda.is_available() else 0) < count:
        raise InputError(
            f"This pod asked for {count} of the pool's GPUs, and can use {found} of them. "
            f"Check that the pool's nodes run NVIDIA's device plugin and a driver for CUDA {torch.version.cuda}, "
            "or set gpu_pool to cpu."
        )
    # KFP cannot ask for both GPUs and disk, so nothing is reserved for this pod.
    limit = min(disk_limit_bytes(), shutil.disk_usage(gettempdir()).free / 2)
    os.environ["SCANLOOM_DISK_GB"] = str(limit / 1e9)
