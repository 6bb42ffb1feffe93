"""The counts from which metrics on validation batches are computed."""

from collections.abc import Sequence

import torch
from torch import Tensor

# By metric, a numerator and a denominator. For Dice and IoU, they have an entry for each label.
Tally = dict[str, tuple[Tensor, Tensor]]


def mask_tally(*, shared: Tensor, sizes: Tensor, right: Tensor, counted: Tensor) -> Tally:
    """`shared` is the intersection, and `sizes` adds both masks. `right` of the `counted` voxels are correct."""
    return {"dice": (2 * shared, sizes), "iou": (shared, sizes - shared), "accuracy": (right, counted)}


def figures_of(tallies: Sequence[Tally]) -> dict[str, float]:
    """Each metric's value. Counts are summed over the batches, divided, and averaged over the labels that occur."""
    figures = {}
    for name in tallies[0]:
        numerator, denominator = torch.stack([torch.stack(tally[name]) for tally in tallies]).sum(dim=0)
        figures[name] = float((numerator / denominator).nanmean().nan_to_num())
    return figures
