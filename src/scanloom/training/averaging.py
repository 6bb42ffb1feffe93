"""The mean of a network's weights over the later part of training."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from scanloom.networks.device import Device

# Averaging starts after this step and this share of the budget. Earlier weights are too poor to help.
FIRST_STEP = 3000
FIRST_SHARE = 0.3
STEPS_BETWEEN_SAMPLES = 25
BATCHES_FOR_NORMS = 60


class MeanWeights(AveragedModel):
    def add_if_due(self, network: nn.Module, step: int, spent: float) -> None:
        if step >= FIRST_STEP and spent >= FIRST_SHARE and step % STEPS_BETWEEN_SAMPLES == 0:
            self.update_parameters(network)

    @torch.no_grad()
    def put_into(self, network: nn.Module, batches: Iterable[Tensor], device: Device) -> None:
        """Give the network the mean weights, and update its batch norm statistics for them on `batches`."""
        if self.n_averaged:
            for own, mean in zip(network.parameters(), self.module.parameters(), strict=True):
                own.copy_(mean)
            for images in batches:
                device.forward(network, images)
