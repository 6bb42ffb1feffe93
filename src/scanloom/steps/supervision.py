"""Plain training on a fold, as the trial and the train step both set it up."""

from dataclasses import replace

import numpy as np
import torch

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.steps.preprocess import Prepared
from scanloom.steps.run_folder import Run
from scanloom.steps.split import Split
from scanloom.tasks.task import task_of
from scanloom.training.supervised import Supervised

VALIDATION_BATCHES = 12


def supervise(run: Run, split: Split, prepared: Prepared, architecture: Architecture, fold: int) -> Supervised:
    """Every network of a fold is measured on the same validation patches."""
    held_out = replace(prepared.sampler(run, split.validation(fold)), augment=False)
    random = np.random.default_rng(0)
    validation = [held_out.draw(random) for _ in range(VALIDATION_BATCHES)]
    torch.manual_seed(run.config.seed + fold)
    return Supervised(
        architecture.build(),
        task_of(architecture),
        prepared.sampler(run, split.training(fold)),
        validation,
        run.config.training,
        Device.named(run.config.device),
    )
