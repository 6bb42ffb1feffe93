"""What the steps that fit something share: the budget, and the loop with checkpoints and a progress bar."""

import math
from dataclasses import dataclass
from pathlib import Path

import torch

from scanloom.networks.device import Device
from scanloom.progress import progress_bar, say
from scanloom.steps.config import Config
from scanloom.steps.split import Split
from scanloom.storage.files import replacing
from scanloom.training.budget import Budget
from scanloom.training.loop import History, Objective, fit


def total_budget(config: Config, split: Split) -> Budget:
    if config.steps:
        return Budget(config.steps, "steps")
    if config.minutes:
        return Budget(config.minutes, "minutes")
    # A rule of thumb: 10 minutes for 10 million training voxels on a CPU, growing with their square root.
    voxels = sum(math.prod(case.shape) for case in split.training())
    minutes = math.sqrt(voxels / 1e5) / (1 if Device.named(config.device).kind == "cpu" else 2)
    return Budget(min(max(round(minutes), 2), 240), "minutes")


@dataclass(frozen=True)
class CheckpointFile:
    path: Path

    def load(self) -> dict | None:
        return torch.load(self.path, map_location="cpu", weights_only=True) if self.path.exists() else None

    def save(self, state: dict) -> None:
        with replacing(self.path) as scratch, scratch.open("wb") as file:
            torch.save(state, file)


def fit_resumably(title: str, objective: Objective, budget: Budget, *, seed: int, checkpoint: Path) -> History:
    say(f"{title}: {budget}{', resuming from a checkpoint' if checkpoint.exists() else ''}")
    with progress_bar(title) as update:
        return fit(objective, budget, seed=seed, checkpoints=CheckpointFile(checkpoint), on_progress=update)
