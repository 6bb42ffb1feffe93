"""Segmentation in which each voxel has one class, and class 0 is the background."""

from collections.abc import Iterable

import torch
from monai.losses import DiceCELoss
from torch import Tensor


class LabelMapTask:
    def __init__(self, classes: int) -> None:
        self.classes = classes
        self._loss = DiceCELoss(include_background=False, to_onehot_y=True, softmax=True, batch=True)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Dice over the whole batch, plus cross-entropy. `labels` has no channel axis."""
        return self._loss(logits, labels.unsqueeze(1))

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.softmax(dim=1)

    def score(self, batches: Iterable[tuple[Tensor, Tensor]]) -> float:
        """Mean Dice of the labels that occur, pooled over pairs of logits and labels."""
        counts = torch.zeros(self.classes**2, dtype=torch.long)
        for logits, labels in batches:
            pairs = labels * self.classes + logits.max(dim=1).indices.cpu()
            counts += pairs.flatten().bincount(minlength=self.classes**2)
        confusion = counts.view(self.classes, self.classes)
        dice = 2 * confusion.diag() / (confusion.sum(0) + confusion.sum(1))
        return float(dice[1:].nanmean().nan_to_num())
