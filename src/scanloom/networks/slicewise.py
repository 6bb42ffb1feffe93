"""A 2D network that takes a volume slice by slice."""

import torch
from torch import Tensor, nn


def slices_as_batch(volumes: Tensor, axis: int) -> Tensor:
    """From (batch, channel, *axes) to (batch x slice, channel, row, column)."""
    return volumes.movedim(axis + 2, 1).flatten(0, 1)


class Slicewise(nn.Module):
    """Each slice comes with its neighbours as channels. Beyond the ends, the last slice is repeated."""

    def __init__(self, network: nn.Module, axis: int, neighbours: int) -> None:
        super().__init__()
        self.network = network
        self.axis = axis
        self.neighbours = neighbours

    def forward(self, volumes: Tensor) -> Tensor:
        count = volumes.shape[self.axis + 2]
        indices = torch.arange(count, device=volumes.device)
        offsets = range(-self.neighbours, self.neighbours + 1)
        shifted = [volumes.index_select(self.axis + 2, (indices + offset).clamp(0, count - 1)) for offset in offsets]
        maps = self.network(slices_as_batch(torch.cat(shifted, dim=1), self.axis))
        # Not len(volumes), which would fix the batch size in an ONNX export.
        return maps.unflatten(0, (volumes.shape[0], count)).movedim(1, self.axis + 2)
