"""The mean prediction of a model's networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.planning.plan import Plan
from scanloom.portable.tiling import TileNetwork, most_voxels, predict_by_tiles
from scanloom.tasks.calibration import Inference
from scanloom.tasks.criterion import mask_criterion_of


@dataclass(frozen=True)
class Ensemble:
    networks: Sequence[nn.Module]
    architecture: Architecture
    plan: Plan
    inference: Inference
    device: Device

    @torch.inference_mode()
    def predict(
        self,
        prepared: np.ndarray,
        shape: Sequence[int],
        decode: Callable[[Tensor], Tensor],
        uncut_axis: int | None = None,
    ) -> np.ndarray:
        """Labels on a grid of `shape`. `decode` is given each tile's probabilities on that grid, on the device."""
        network = TileNetwork(
            self.mean,
            self.plan.patch,
            in_windows=self.inference.in_windows,
            multiples=self.architecture.units.tolist(),
            batch=self.plan.batch,
            library=torch,
            device=self.device.kind,
        )
        return predict_by_tiles(
            prepared,
            shape,
            network,
            lambda probabilities: decode(probabilities).cpu().numpy(),
            tile_voxels=most_voxels(self.plan.patch, self.architecture.classes),
            uncut_axis=uncut_axis,
        )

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
