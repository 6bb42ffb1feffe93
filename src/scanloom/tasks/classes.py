"""Classification. A target is a picture filled with its class, counted from 1, so it is sampled as masks are."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

LABEL_SMOOTHING = 0.02


@dataclass(frozen=True)
class ClassesTask:
    def loss(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        return functional.cross_entropy(logits.mean((2, 3)), _classes(targets), label_smoothing=LABEL_SMOOTHING)

    def overlaps(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        truth, guess = (functional.one_hot(each, logits.shape[1]) for each in (_classes(targets), _guess(logits)))
        return torch.stack([(truth * guess).sum(0), (truth + guess).sum(0)])

    def hits(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        is_right = _classes(targets) == _guess(logits)
        return torch.stack([is_right.sum(), torch.ones_like(is_right).sum()])

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.mean((2, 3)).softmax(dim=1)

    def decode(self, probabilities: Tensor) -> Tensor:
        return probabilities.argmax(dim=0) + 1


def _classes(targets: Tensor) -> Tensor:
    """A warp brings zeros in at the borders."""
    return targets.flatten(1).amax(dim=1).long() - 1


def _guess(logits: Tensor) -> Tensor:
    return logits.mean((2, 3)).argmax(dim=1)
