"""Inf-Net's loss, for either kind of segmentation."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scanloom.imaging.segmentation import FULL_AGREEMENT, IGNORED
from scanloom.networks.inf_net import SIDE_MAPS
from scanloom.networks.slicewise import slices_as_batch
from scanloom.tasks.regions import agreements

BORDER_REACH, BORDER_WEIGHT = 15, 5


@dataclass(frozen=True)
class InfNetLoss:
    """On each of the four maps, cross-entropy and IoU that weigh borders more; and cross-entropy on the edges."""

    for_regions: bool
    slice_axis: int | None

    def __call__(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        if not self.for_regions:
            logits, targets = logits[:, 1:], _as_regions(targets, known.shape[1])
        shares, counted = (each.view(targets.shape) for each in agreements(targets, known))
        if self.slice_axis is not None:
            logits, shares, counted = (slices_as_batch(each, self.slice_axis) for each in (logits, shares, counted))
        weights = counted * (1 + BORDER_WEIGHT * (_local_mean(shares) - shares).abs())
        maps = logits[:, :-1].chunk(1 + SIDE_MAPS, dim=1)
        edges = (functional.max_pool2d(shares, 3, 1, 1) - shares).amax(dim=1)
        edge_loss = functional.binary_cross_entropy_with_logits(logits[:, -1], edges, counted.amin(dim=1))
        return sum((_weighted_loss(each, shares, weights) for each in maps), edge_loss)


def _as_regions(targets: Tensor, labels: int) -> Tensor:
    regions = torch.cat([targets == label for label in range(1, labels + 1)], dim=1).byte() * FULL_AGREEMENT
    return regions.masked_fill(targets == IGNORED, IGNORED)


def _local_mean(maps: Tensor) -> Tensor:
    side = 2 * BORDER_REACH + 1
    down = functional.avg_pool2d(maps, (side, 1), 1, (BORDER_REACH, 0))
    return functional.avg_pool2d(down, (1, side), 1, (0, BORDER_REACH))


def _weighted_loss(logits: Tensor, shares: Tensor, weights: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits(logits, shares, weights, reduction="none")
    guess, axes = logits.sigmoid(), (2, 3)
    shared, sizes = (guess * shares * weights).sum(axes), ((guess + shares) * weights).sum(axes)
    return (entropy.sum(axes) / weights.sum(axes).clamp(min=1) + 1 - (shared + 1) / (sizes - shared + 1)).mean()
