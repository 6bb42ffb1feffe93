"""The format of the targets, which the tasks' losses and the networks' losses share."""

from collections.abc import Callable

from torch import Tensor

from scanloom.imaging.segmentation import FULL_AGREEMENT, IGNORED
from scanloom.networks.device import send

# Takes logits, targets and `known`. The targets are a batch of `Segmentation.values`.
# `known` is (batch, label), and is false where a case was not annotated for that label.
Loss = Callable[[Tensor, Tensor, Tensor], Tensor]


def agreements(targets: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """The raters' agreement from 0 to 1, and a mask of the voxels that count. Both are (batch, region, voxel)."""
    targets = targets.flatten(2)
    counted = ((targets != IGNORED) & send(known.numpy(), targets.device.type)[..., None]).float()
    return targets * counted / FULL_AGREEMENT, counted
