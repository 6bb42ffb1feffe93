"""Sums over the batches of all training processes."""

import torch
from torch import Tensor, distributed


def sum_over_processes(sums: Tensor) -> Tensor:
    """Add up this process's `sums` and those of the others. Gradients flow back to each process.

    Dice over a batch is a ratio of sums, so it is not the mean of each process's Dice. A loss that is a plain mean
    does not need this, because the processes' gradients are averaged.
    """
    return _AllReduce.apply(sums) if distributed.is_initialized() else sums


class _AllReduce(torch.autograd.Function):
    @staticmethod
    def forward(context: object, part: Tensor) -> Tensor:
        total = part.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: object, *gradients: Tensor) -> Tensor:
        return _AllReduce.forward(context, gradients[0])
