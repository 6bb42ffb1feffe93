"""The time and the GPU memory that a training step takes, measured on the device before training starts."""

import gc
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from scanloom.errors import is_out_of_memory
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.training.loop import Objective
from scanloom.training.sampling import PatchSampler, TrainingCase

# A step may take this share of the GPU's memory. The rest is for augmentation and the validation batches.
MEMORY_SHARE = 0.75
BYTES_PER_WEIGHT = 24  # in float32: the weight, its gradient, its running mean, and the optimizer's three tensors
TIMINGS = 4
# On a GPU each timing covers several steps, because the host prepares one step while the GPU computes another.
GPU_STEPS_PER_TIMING = 4


@dataclass(frozen=True)
class StepCost:
    seconds: float
    gpu_bytes: float = 0  # at the peak

    def fits(self, other_bytes: int = 0) -> bool:
        """Whether the GPU has enough memory for the step, and for `other_bytes` beside it."""
        return not self.gpu_bytes or self.gpu_bytes + other_bytes <= MEMORY_SHARE * gpu_memory()


def member_bytes(network: Architecture) -> int:
    """The memory that an ensemble member keeps between its steps."""
    return BYTES_PER_WEIGHT * sum(weight.numel() for weight in network.build().parameters())


def gpu_memory() -> float:
    """The bytes that this process may use."""
    return torch.cuda.mem_get_info()[1] * torch.cuda.get_per_process_memory_fraction()


def random_patches(network: Architecture, patch: tuple[int, ...], batch: int) -> PatchSampler:
    """A sampler of noise patches in the shape that the network takes."""
    image = np.random.default_rng(0).standard_normal((network.channels, *patch), np.float32)
    target = np.ones((network.labels if network.for_regions else 1, *patch), np.uint8)
    case = TrainingCase(image, target, known=np.ones(network.labels, bool), anchors=np.empty(0))
    return PatchSampler([case], patch, batch, (1,) * len(patch), augment=False)


def measure_step(make_objective: Callable[[], Objective], device: Device) -> StepCost:
    if device.kind != "cuda":
        return StepCost(_shortest_step(make_objective(), 1))
    _release_gpu_memory()
    try:
        objective = make_objective()
        _shortest_step(objective, 1)
        # cuDNN has now benchmarked its algorithms. Some rejected ones take far more memory, so reset the peak.
        _release_gpu_memory()
        seconds = _shortest_step(objective, GPU_STEPS_PER_TIMING)
        return StepCost(seconds, torch.cuda.max_memory_reserved())
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        return StepCost(math.inf, math.inf)


def _shortest_step(objective: Objective, steps_per_timing: int) -> float:
    random, seconds = np.random.default_rng(0), []
    for timing in range(TIMINGS):
        started = time.perf_counter()
        for step in range(timing * steps_per_timing, (timing + 1) * steps_per_timing):
            loss = objective.step(step, 0.5, random)["loss"]
        loss.item()  # waits for a GPU
        seconds.append((time.perf_counter() - started) / steps_per_timing)
    return min(seconds)


def _release_gpu_memory() -> None:
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
