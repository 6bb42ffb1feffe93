"""Compares the time and activation memory of a search step with binary gates and with DARTS, at 7 nodes a cell."""

import time
from statistics import median

import numpy as np
import torch
from common import hardware

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.search.objective import Search
from scanloom.search.settings import SearchSettings
from scanloom.search.supernet import Supernet
from scanloom.tasks.label_map.criterion import LabelMapCriterion
from scanloom.training.sampling import PatchSampler, TrainingCase

SIDE, STEPS = 160, 6
OUTLINE = Architecture(1, 10, (16, 32, 64, 128, 128), ((3, 3),) * 5, ((2, 2),) * 4)


def most_bytes_kept(search: Search) -> int:
    """The most that one forward pass of a step saves for its backward pass. Weights are not counted."""
    weights, passes = {parameter.data_ptr() for parameter in search.supernet.parameters()}, []

    def keep(tensor: torch.Tensor) -> torch.Tensor:
        if (storage := tensor.untyped_storage()).data_ptr() not in weights:
            passes[-1][storage.data_ptr()] = storage.nbytes()
        return tensor.detach()

    with (
        search.supernet.register_forward_pre_hook(lambda *_: passes.append({})),
        torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor),
    ):
        search.step(0, 0.5, np.random.default_rng(0))
    return max(sum(kept.values()) for kept in passes)


def measure(method: str, device: Device) -> tuple[float, int]:
    """A search step is one weight step and one architecture step, as in the OCT paper."""
    random = np.random.default_rng(0)
    image, label = random.standard_normal((1, SIDE, SIDE), np.float32), random.integers(10, size=(1, SIDE, SIDE))
    case = TrainingCase(image, label.astype(np.uint8), np.ones(9, bool), np.empty(0))
    sampler = PatchSampler([case], (SIDE, SIDE), 2, (1, 1), augment=False)
    settings = SearchSettings(method=method, nodes=7, architecture_every=1)
    search, seconds = Search(Supernet(OUTLINE, 7), LabelMapCriterion(), sampler, sampler, settings, device), []
    kept = most_bytes_kept(search)
    for step in range(STEPS):
        started = time.perf_counter()
        search.step(step, 0.5, random)["architecture_loss"].item()  # waits for a GPU
        seconds.append(time.perf_counter() - started)
    return median(seconds), kept


def main() -> None:
    device = Device.named()
    (gate_seconds, gate_bytes), (darts_seconds, darts_bytes) = (measure(name, device) for name in ("gates", "darts"))
    print(f"{hardware()}; {device}")
    print(f"time: {gate_seconds:.2f} s against {darts_seconds:.2f} s, or {gate_seconds / darts_seconds:.2f}")
    print(f"memory: {gate_bytes / 1e6:.0f} MB against {darts_bytes / 1e6:.0f} MB, or {gate_bytes / darts_bytes:.2f}")


if __name__ == "__main__":
    main()
