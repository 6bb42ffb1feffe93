"""Training in several processes, as one process would on their joined batches. Alone, each function does nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.parallel import DistributedDataParallel

from scanloom.tasks.batch_sums import sum_over_processes


def world_size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def is_leader() -> bool:
    return world_size() == 1 or distributed.get_rank() == 0


@contextmanager
def process_group(*, on_gpu: bool) -> Iterator[None]:
    """Join the processes that torchrun started."""
    if on_gpu:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def own_stream(random: np.random.Generator) -> np.random.Generator:
    return random if world_size() == 1 else random.spawn(world_size())[distributed.get_rank()]


def leaders(value: float) -> float:
    """Clocks differ, and all must stop at the same step."""
    if world_size() == 1:
        return value
    distributed.broadcast(shared := torch.tensor(value, dtype=torch.float64), src=0)
    return shared.item()


def spread(network: nn.Module) -> nn.Module:
    """What to call in training. It shares the placed network's weights."""
    if world_size() == 1:
        return network
    for module in network.modules():
        if isinstance(module, _BatchNorm):
            module.__class__ = _JoinedBatchNorm
    return DistributedDataParallel(network)


class _JoinedBatchNorm(nn.SyncBatchNorm):
    """torch's SyncBatchNorm on a GPU. That refuses to train on a CPU, where the same sums are written out."""

    process_group = None

    def forward(self, features: Tensor) -> Tensor:
        is_supported = features.is_cuda or not self.training
        features = super().forward(features) if is_supported else self._normalise(features)
        for child in self.children():  # timm keeps dropout and the activation inside some of its norms
            features = child(features)
        return features

    def _normalise(self, features: Tensor) -> Tensor:
        assert self.running_mean is not None and self.running_var is not None and self.momentum is not None
        values, axes = features.float(), [0, *range(2, features.ndim)]
        count = world_size() * values.numel() // self.num_features
        mean = sum_over_processes(values.sum(axes, keepdim=True)) / count
        variance = sum_over_processes((values - mean).square().sum(axes, keepdim=True)) / count
        with torch.no_grad():
            self.get_buffer("num_batches_tracked").add_(1)
            self.running_mean.lerp_(mean.flatten(), self.momentum)
            self.running_var.lerp_(variance.flatten() * count / (count - 1), self.momentum)
        scale = self.weight.view_as(mean) * (variance + self.eps).rsqrt()
        return ((values - mean) * scale + self.bias.view_as(mean)).to(features.dtype)
