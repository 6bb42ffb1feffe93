"""Segmentation into regions that may overlap, and whose targets may be the share of raters who agree."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scanloom.imaging.segmentation import FULL_AGREEMENT, IGNORED
from scanloom.networks.device import send
from scanloom.tasks.batch_sums import sum_over_processes
from scanloom.tasks.label_map import SMOOTHING
from scanloom.tasks.tally import Tally, mask_tally


@dataclass(frozen=True)
class RegionsTask:
    entropy_weight: float = 1
    thresholds: tuple[float, ...] = (0.5,)  # of each region, or of all

    def loss(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        """Dice over the whole batch, plus binary cross-entropy."""
        logits, (shares, counted) = logits.contiguous().flatten(2), agreements(targets, known)
        guess = logits.sigmoid() * counted
        # With squares in the divisor, the best guess for a soft target is the target itself.
        shared, sizes = (guess * shares).sum((0, 2)), (guess**2 + shares**2).sum((0, 2))
        entropies = functional.binary_cross_entropy_with_logits(logits, shares, counted, reduction="none").sum((0, 2))
        sums = torch.stack([shared, sizes, entropies, counted.sum((0, 2))])
        shared, sizes, entropies, voxels = sum_over_processes(sums)
        dice = (2 * shared + SMOOTHING) / (sizes + SMOOTHING)
        return (1 - dice).mean() + self.entropy_weight * entropies.sum() / voxels.sum().clamp(min=1)

    def tally(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tally:
        shares, counted = agreements(targets, known)
        truth, guess = shares > 0.5, logits.flatten(2) * counted > 0
        shared, sizes = (truth & guess).sum((0, 2)), truth.sum((0, 2)) + guess.sum((0, 2))
        return mask_tally(shared=shared, sizes=sizes, right=(counted * (truth == guess)).sum(), counted=counted.sum())

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def decode(self, probabilities: Tensor) -> Tensor:
        thresholds = probabilities.new_tensor(self.thresholds).view(-1, *[1] * (probabilities.ndim - 1))
        return (probabilities > thresholds).byte() * FULL_AGREEMENT


def agreements(targets: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """(batch, region, voxel): the agreement from 0 to 1, and 1 where it counts."""
    targets = targets.flatten(2)
    counted = ((targets != IGNORED) & send(known.numpy(), targets.device.type)[..., None]).float()
    return targets * counted / FULL_AGREEMENT, counted
