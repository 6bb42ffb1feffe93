"""Training in several processes, with the result that one process would get on their joined batches.

In a single process, each function here changes nothing.
"""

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
    """Whether this is rank 0, which writes the checkpoints and results."""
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


def generator_of_rank(random: np.random.Generator) -> np.random.Generator:
    """A random generator for this process alone, so that each process draws different patches."""
    return random if world_size() == 1 else random.spawn(world_size())[distributed.get_rank()]


def from_leader(value: float) -> float:
    """Rank 0's value. The processes' clocks differ, but all must stop at the same step."""
    if world_size() == 1:
        return value
    shared = torch.tensor(value, dtype=torch.float64)
    distributed.broadcast(shared, src=0)
    return shared.item()


def data_parallel(network: nn.Module) -> nn.Module:
    """Wrap a network that is on its device in DDP, and make its batch norms span all processes."""
    if world_size() == 1:
        return network
    for module in network.modules():
        if isinstance(module, _BatchNorm):
            module.__class__ = _GpuSyncBatchNorm if module.weight.is_cuda else _CpuSyncBatchNorm
    return DistributedDataParallel(network)


def _run_children(norm: nn.Module, features: Tensor) -> Tensor:
    """Apply a norm's child modules. timm keeps dropout and the activation inside some of its norms."""
    for child in norm.children():
        features = child(features)
    return features


class _GpuSyncBatchNorm(nn.SyncBatchNorm):
    process_group = None

    def forward(self, features: Tensor) -> Tensor:
        return _run_children(self, super().forward(features))


class _CpuSyncBatchNorm(_BatchNorm):
    """SyncBatchNorm for a CPU, which torch lacks. It lets distributed training be tested without a GPU."""

    def _check_input_dim(self, features: Tensor) -> None:
        pass

    def forward(self, features: Tensor) -> Tensor:
        return _run_children(self, self._normalise(features) if self.training else super().forward(features))

    def _normalise(self, features: Tensor) -> Tensor:
        assert self.running_mean is not None and self.running_var is not None and self.momentum is not None
        values = features.float()
        axes = [0, *range(2, features.ndim)]
        count = world_size() * values.numel() // self.num_features
        mean = sum_over_processes(values.sum(axes, keepdim=True)) / count
        variance = sum_over_processes((values - mean).square().sum(axes, keepdim=True)) / count
        with torch.no_grad():
            self.get_buffer("num_batches_tracked").add_(1)
            self.running_mean.lerp_(mean.flatten(), self.momentum)
            self.running_var.lerp_(variance.flatten() * count / (count - 1), self.momentum)
        scale = self.weight.view_as(mean) * (variance + self.eps).rsqrt()
        return ((values - mean) * scale + self.bias.view_as(mean)).to(features.dtype)
