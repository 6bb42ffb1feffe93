"""The training budget, and the training loop with checkpoints and a progress bar. All training steps use them."""

import math
from signal import SIGINT, SIGTERM
from threading import Event

import numpy as np

from scanloom.config.schema import Config
from scanloom.networks.device import Device
from scanloom.pipeline.checkpoints import CheckpointFiles
from scanloom.pipeline.cohort import Split
from scanloom.planning.settings import within_slices
from scanloom.progress import progress_bar, say
from scanloom.signals import interrupt, on_signals
from scanloom.storage.store import Store
from scanloom.training.budget import Budget
from scanloom.training.loop import History, Objective, fit
from scanloom.training.sampling import grid_corners


def trains_on_gpu(config: Config) -> bool:
    """Whether the run trains on a GPU. Safe to call from a pod without a GPU."""
    return config.device == "cuda" or Device.named(config.device).kind == "cuda"


def total_budget(config: Config, split: Split) -> Budget:
    if config.steps:
        return Budget(config.steps, "steps")
    if config.minutes:
        return Budget(config.minutes, "minutes")
    if config.epochs:
        share = config.training_share(with_search=bool(config.search.enabled))
        return Budget(round(config.epochs * steps_per_epoch(config, split) * config.folds / share), "steps")
    # A rule of thumb: 10 minutes for 10 million training voxels on a CPU, growing with their square root.
    voxels = sum(math.prod(case.shape) for case in split.training())
    minutes = math.sqrt(voxels / 1e5) / (2 if trains_on_gpu(config) else 1)
    return Budget(min(max(round(minutes), 2), 240), "minutes")


def steps_per_epoch(config: Config, split: Split) -> float:
    """The steps needed to see each training crop and its mirror image. Crops are counted before any resampling."""
    assert config.training.crop and config.plan.batch
    enlarging = config.super_resolution
    crop = within_slices(config.training.crop, split.slice_axis)
    scale = 1 if enlarging.method == "off" or enlarging.shrink_back else enlarging.scale
    scales = [1 if axis == split.slice_axis else scale for axis in range(len(crop))]
    crops = sum(math.prod(map(len, grid_corners(np.multiply(case.shape, scales), crop))) for case in split.training())
    return 2 * crops / config.plan.batch


def train_resumably(title: str, objective: Objective, budget: Budget, *, seed: int, store: Store, key: str) -> History:
    """Train, or resume from a checkpoint. On Ctrl-C or SIGTERM, finish the step, save a checkpoint and stop."""
    say(f"{title}: {budget}")
    checkpoints = CheckpointFiles(store, key)
    stop = Event()

    def ask_to_stop() -> None:
        if stop.is_set():
            interrupt()
        stop.set()

    with on_signals(ask_to_stop, SIGINT, SIGTERM), progress_bar(title) as update:
        history = fit(objective, budget, seed=seed, checkpoints=checkpoints, on_progress=update, must_stop=stop.is_set)
    if stop.is_set():  # the signal came while the last checkpoint was being saved
        interrupt()
    return history
