"""Loss and decoding for regions. A target may be soft: the share of the raters who marked the voxel."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scanloom.imaging.segmentation import FULL_AGREEMENT
from scanloom.networks.targets import agreements
from scanloom.tasks.batch_sums import sum_over_processes
from scanloom.tasks.label_map.criterion import SMOOTHING
from scanloom.tasks.tally import Tally, mask_tally


@dataclass(frozen=True)
class RegionsCriterion:
    entropy_weight: float = 1

    def loss(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        """Dice over the whole batch, plus binary cross-entropy."""
        logits = logits.contiguous().flatten(2)
        shares, counted = agreements(targets, known)
        prediction = logits.sigmoid() * counted
        shared = (prediction * shares).sum((0, 2))
        # With squares in Dice's denominator, the best prediction for a soft target is the target itself.
        sizes = (prediction**2 + shares**2).sum((0, 2))
        entropies = functional.binary_cross_entropy_with_logits(logits, shares, counted, reduction="none").sum((0, 2))
        sums = torch.stack([shared, sizes, entropies, counted.sum((0, 2))])
        shared, sizes, entropies, voxels = sum_over_processes(sums)
        dice = (2 * shared + SMOOTHING) / (sizes + SMOOTHING)
        return (1 - dice).mean() + self.entropy_weight * entropies.sum() / voxels.sum().clamp(min=1)

    def tally(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tally:
        shares, counted = agreements(targets, known)
        truth = shares > 0.5
        prediction = logits.flatten(2) * counted > 0
        shared = (truth & prediction).sum((0, 2))
        sizes = truth.sum((0, 2)) + prediction.sum((0, 2))
        return mask_tally(
            shared=shared, sizes=sizes, right=(counted * (truth == prediction)).sum(), counted=counted.sum()
        )

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid()

    def decode(self, probabilities: Tensor, thresholds: tuple[float, ...] = (0.5,)) -> Tensor:
        limits = probabilities.new_tensor(thresholds).view(-1, *[1] * (probabilities.ndim - 1))
        return (probabilities > limits).byte() * FULL_AGREEMENT


CRITERION = RegionsCriterion
