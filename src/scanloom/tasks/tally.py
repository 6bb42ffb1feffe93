"""The counts from which metrics on validation batches are computed."""

from collections.abc import Sequence

import torch
from torch import Tensor

# Each metric's numerator and denominator. For Dice and IoU, both tensors have an entry for each label.
Tally = dict[str, tuple[Tensor, Tensor]]


def mask_tally(*, shared: Tensor, sizes: Tensor, right: Tensor, counted: Tensor) -> Tally:
    """The counts for Dice, IoU and accuracy.

    `shared` is the size of the intersection, and `sizes` is the sum of both masks' sizes.
    `counted` is the number of scored voxels, and `right` is the number of correct ones.
    """
    return {"dice": (2 * shared, sizes), "iou": (shared, sizes - shared), "accuracy": (right, counted)}


def figures_of(tallies: Sequence[Tally]) -> dict[str, float]:
    """Each metric's value. Counts are summed over the batches, divided, and averaged over the labels that occur."""
    figures = {}
    for name in tallies[0]:
        numerator, denominator = torch.stack([torch.stack(tally[name]) for tally in tallies]).sum(dim=0)
        figures[name] = float((numerator / denominator).nanmean().nan_to_num())
    return figures
