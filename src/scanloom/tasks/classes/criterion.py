"""The classification loss.

A target is an image filled with the class's number, counted from 1. The patch sampler can then treat it as a mask.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scanloom.tasks.tally import Tally

LABEL_SMOOTHING = 0.02


@dataclass(frozen=True)
class ClassesCriterion:
    entropy_weight: float = 1  # has no effect, since the loss has no other term

    def loss(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        return functional.cross_entropy(logits.mean((2, 3)), _classes(targets), label_smoothing=LABEL_SMOOTHING)

    def tally(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tally:
        is_right = _classes(targets) == logits.mean((2, 3)).argmax(dim=1)
        return {"accuracy": (is_right.sum(), torch.ones_like(is_right).sum())}


def _classes(targets: Tensor) -> Tensor:
    """Each target's class index. The maximum is used because spatial augmentation adds zeros at the borders."""
    return targets.flatten(1).amax(dim=1).long() - 1


CRITERION = ClassesCriterion
