"""Loss and decoding for label maps."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from scanloom.imaging.segmentation import IGNORED
from scanloom.networks.device import send
from scanloom.tasks.batch_sums import sum_over_processes
from scanloom.tasks.tally import Tally, mask_tally

SMOOTHING = 1e-5


@dataclass(frozen=True)
class LabelMapCriterion:
    entropy_weight: float = 1

    def loss(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        """Dice over the whole batch, plus cross-entropy."""
        classes, counted = _classes(targets)
        logs = _unknown_as_background(logits.contiguous().flatten(2), known).log_softmax(dim=1)
        true_class_logs = logs.gather(1, classes[:, None])[:, 0]
        predicted = (logs.exp() * counted[:, None]).sum((0, 2))
        rows = logits.shape[0] * logits.shape[2]
        shared = _sum_by_class(true_class_logs.exp() * counted, classes, len(predicted), rows)
        labelled = _sum_by_class(counted, classes, len(predicted), rows)
        log_likelihood = (true_class_logs * counted).sum()[None]
        sums = sum_over_processes(torch.cat([shared, predicted, labelled, log_likelihood]))
        shared, predicted, labelled, log_likelihood = sums.split(len(predicted))
        dice = (2 * shared + SMOOTHING) / (predicted + labelled + SMOOTHING)
        # Without cross-entropy, Dice must include the background. Otherwise the largest label would fill it.
        dice = dice[1:] if self.entropy_weight else dice
        return (1 - dice).mean() - self.entropy_weight * log_likelihood[0] / labelled.sum().clamp(min=1)

    def tally(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tally:
        classes, counted = _classes(targets)
        prediction = _unknown_as_background(logits.flatten(2), known).max(dim=1).indices

        def count(which: Tensor, where: Tensor) -> Tensor:
            return which[where > 0].bincount(minlength=logits.shape[1])[1:]

        right = counted * (prediction == classes)
        sizes = count(classes, counted) + count(prediction, counted)
        return mask_tally(shared=count(classes, right), sizes=sizes, right=right.sum(), counted=counted.sum())

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.softmax(dim=1)

    def decode(self, probabilities: Tensor, thresholds: tuple[float, ...] = (0.5,)) -> Tensor:
        return probabilities.max(dim=0, keepdim=True).indices.byte()


def _classes(targets: Tensor) -> tuple[Tensor, Tensor]:
    """Each voxel's class, and a mask of the voxels that are not ignored. Both are (batch, voxel)."""
    classes = targets.flatten(1)
    counted = classes != IGNORED
    return (classes * counted).long(), counted.float()


def _sum_by_class(values: Tensor, classes: Tensor, count: int, rows: int) -> Tensor:
    """Sum `values` for each class, in `rows` partial sums.

    A single float32 running sum over millions of voxels would lose the small values.
    """
    parts = values.new_zeros(rows, count)
    return parts.scatter_add(1, classes.view(rows, -1), values.view(rows, -1)).sum(0)


def _unknown_as_background(logits: Tensor, known: Tensor) -> Tensor:
    """Merge each unannotated label's probability into the background's, since the label may lie anywhere there."""
    if known.all():
        return logits
    is_own = send(functional.pad(known, (1, 0)).numpy(), logits.device.type)[..., None]
    never = torch.finfo(logits.dtype).min / 2
    background = logits.masked_fill(is_own, never).logsumexp(dim=1, keepdim=True)
    return torch.cat([background, logits.masked_fill(~is_own, never)[:, 1:]], dim=1)


CRITERION = LabelMapCriterion
