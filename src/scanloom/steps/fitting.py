"""What the steps that fit something share: the budget, and the loop with checkpoints and a progress bar."""

import math
from dataclasses import dataclass

import torch

from scanloom.networks.device import Device
from scanloom.progress import progress_bar, say
from scanloom.steps.config import Config
from scanloom.steps.split import Split
from scanloom.storage.files import replacing
from scanloom.storage.store import Store
from scanloom.training.budget import Budget
from scanloom.training.loop import History, Objective, fit


def fits_on_gpu(config: Config) -> bool:
    """It may be asked in a pod that has none."""
    return config.device == "cuda" or Device.named(config.device).kind == "cuda"


def total_budget(config: Config, split: Split) -> Budget:
    if config.steps:
        return Budget(config.steps, "steps")
    if config.minutes:
        return Budget(config.minutes, "minutes")
    # A rule of thumb: 10 minutes for 10 million training voxels on a CPU, growing with their square root.
    voxels = sum(math.prod(case.shape) for case in split.training())
    minutes = math.sqrt(voxels / 1e5) / (2 if fits_on_gpu(config) else 1)
    return Budget(min(max(round(minutes), 2), 240), "minutes")


@dataclass(frozen=True)
class CheckpointFile:
    """In the store, so that a pre-empted pod's successor finds it."""

    store: Store
    key: str
    name: str = "checkpoint.pt"

    def load(self) -> dict | None:
        path = self.store.fetch(self.key, self.name)
        if not path.exists():
            return None
        say("Resuming from a checkpoint.")
        return torch.load(path, map_location="cpu", weights_only=True)

    def save(self, state: dict) -> None:
        with replacing(self.store.folder(self.key) / self.name) as scratch, scratch.open("wb") as file:
            torch.save(state, file)
        self.store.send(self.key, self.name)


def fit_resumably(
    title: str, objective: Objective, budget: Budget, *, seed: int, checkpoint: CheckpointFile
) -> History:
    say(f"{title}: {budget}")
    with progress_bar(title) as update:
        return fit(objective, budget, seed=seed, checkpoints=checkpoint, on_progress=update)
