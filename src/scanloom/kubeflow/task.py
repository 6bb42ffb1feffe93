"""Runs a pod's steps. The run folder's notes hold the keys of earlier pods' results."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from tempfile import gettempdir

from scanloom.errors import InputError, ServerError
from scanloom.kubeflow.environment import is_in_cluster
from scanloom.kubeflow.failures import reporting_failure
from scanloom.kubeflow.notes import POOL, Notes, result_note
from scanloom.kubeflow.pools import Placement
from scanloom.pipeline.graph import STEPS, step_named
from scanloom.pipeline.run_folder import Run, hold_for_task
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.step import Pod
from scanloom.pipeline.steps.fingerprint import Listed
from scanloom.storage.copies import disk_limit_bytes
from scanloom.storage.root import home
from scanloom.storage.store import Manifest


class PodRunner(Runner):
    folds_in_parallel = True

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.notes = Notes(run.folder)

    @cached_property
    def pool(self) -> Placement:
        return self.notes.read(POOL, Placement) or Placement()

    def run_pod(self, pod: Pod, fold: int | None = None) -> None:
        """Run the pod's steps. If an earlier optional pod was skipped, run that pod's steps first."""
        own = [step for step in STEPS if step.pod == pod]
        for step in STEPS[: STEPS.index(own[0])]:
            if step.pod.is_optional and not self.has(step.name):
                self.run_step(step)
        for step in own:
            self.run_step(step, fold)

    def has(self, name: str, fold: int | None = None) -> bool:
        return super().has(name, fold) or self.notes.read(result_note(name, fold), str) is not None

    def find(self, name: str, fold: int | None = None) -> Manifest:
        if not super().has(name, fold):
            key = self.notes.require(result_note(name, fold), str)
            super().keep(name, self.run.store.load(step_named(name).result_type, key), fold)
        return super().find(name, fold)

    def keep(self, name: str, result: Manifest, fold: int | None = None) -> None:
        super().keep(name, result, fold)
        self.notes.write(result_note(name, fold), result.key)


@contextmanager
def opened(name: str, folder: str, *, part: object = None) -> Iterator[PodRunner]:
    """Open the run for a task, and report its failure with pseudonyms. `part` tells parallel tasks apart."""
    with reporting_failure(name, folder, part=part) as cause, hold_for_task(folder):
        runner = PodRunner(Run.open_latest(folder))
        cause.public += [runner.run.data, runner.run.name, home().uri]
        try:
            yield runner
        except Exception as error:
            if not isinstance(error, ServerError):  # reading the case names would wait for the failed server again
                with suppress(InputError, ServerError, OSError):
                    cause.learn_names(runner.result("fingerprint", Listed).data, runner.run.name)
            raise


def take_gpus(pool: Placement, count: int = 1) -> None:
    """Fail if the pod lacks the GPUs that it asked for. Also limit its working set to the node's free disk."""
    if not (is_in_cluster() and int(pool.gpus)):
        return
    import torch

    found = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if found < count:
        raise InputError(
            f"This pod asked for {count} of the pool's GPUs, and can use {found} of them. "
            f"Check that the pool's nodes run NVIDIA's device plugin and a driver for CUDA {torch.version.cuda}, "
            "or set gpu_pool to cpu."
        )
    # KFP cannot ask for both GPUs and disk, so no disk is reserved for this pod.
    limit = min(disk_limit_bytes(), shutil.disk_usage(gettempdir()).free / 2)
    os.environ["SCANLOOM_DISK_GB"] = str(limit / 1e9)
