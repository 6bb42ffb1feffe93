"""The mean prediction of a model's networks for one tile."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.tasks.calibration import Inference
from scanloom.tasks.criterion import mask_criterion_of
from scanloom.transforms.plan import Plan


@dataclass(frozen=True)
class Ensemble:
    networks: Sequence[nn.Module]
    architecture: Architecture
    plan: Plan
    inference: Inference
    device: Device

    @torch.inference_mode()
    def probabilities(self, tile: Tensor) -> Tensor:
        """From (channel, *axes) to (output, *axes), on the device."""
        batch, patch = tile[None].to(self.device.kind), self.plan.patch
        if self.inference.in_windows:
            from monai.inferers import sliding_window_inference  # slow to import

            maps = sliding_window_inference(batch, patch, self.plan.batch, self.mean, overlap=0.5, mode="gaussian")
            return torch.as_tensor(maps)[0]
        sizes, units = np.array(tile.shape[1:]), self.architecture.units
        window = np.maximum(sizes + -sizes % units, patch).tolist()
        inside = [slice(None), *map(slice, (window - sizes) // 2, (window + sizes) // 2)]
        padded = batch.new_zeros(1, len(tile), *window)
        padded[0][tuple(inside)] = batch[0]
        return self.mean(padded)[0][tuple(inside)]

    def mean(self, windows: Tensor) -> Tensor:
        """A batch's probabilities, averaged over the networks and the mirrored views."""
        criterion = mask_criterion_of(self.architecture)
        axes = [axis + 2 for axis in self.inference.flip_axes]

        def run(network: nn.Module, is_mirrored: bool) -> Tensor:
            maps = criterion.probabilities(self.device.forward(network, windows.flip(axes) if is_mirrored else windows))
            return maps.flip(axes) if is_mirrored else maps

        first, *others = product(self.networks, (False, True) if axes else (False,))
        total = run(*first)
        for other in others:
            total += run(*other)
        return total.div_(1 + len(others))
