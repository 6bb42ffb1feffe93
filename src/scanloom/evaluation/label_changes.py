"""Noticing from the champion's predictions that a label has changed its meaning.

This needs no record of earlier masks, so it also covers the scans that the ledger has no summary of.
"""

import math
from collections.abc import Sequence

import numpy as np

from scanloom.evaluation.first_champion import USELESS_SCORE
from scanloom.evaluation.intervals import mean_where_defined
from scanloom.imaging.segmentation import Segmentation

FAR = 0.2  # a difference between scores that no corrected outline explains
GOOD_MATCH = 0.5
SWAPPED_CASES = 2
MAX_VOXELS = 1 << 17  # Dice is estimated from this many, which keeps a hundred labels quick


def cross_dice(truth: Segmentation, prediction: Segmentation, labels: int) -> np.ndarray:
    """Dice as (true label, predicted label). A row is NaN if the truth lacks that label."""
    marked = np.flatnonzero(truth.values.any(axis=0) | prediction.values.any(axis=0))
    sample = marked[:: math.ceil(len(marked) / MAX_VOXELS) or 1]
    true_values, predicted_values = (
        each.values.reshape(len(each.values), -1)[:, sample] for each in (truth, prediction)
    )
    truth = Segmentation(true_values, truth.are_regions, truth.unknown)
    prediction = Segmentation(predicted_values, prediction.are_regions)
    masks = [truth.against(prediction, label) for label in range(1, labels + 1)]
    real, predicted = np.array(masks, np.float32).swapaxes(0, 1)
    sizes = real.sum(axis=1, keepdims=True)
    return 2 * (real @ predicted.T) / (np.where(sizes, sizes, np.nan) + predicted.sum(axis=1))


def cross_classes(truth: int, prediction: int, classes: int) -> np.ndarray:
    """Like `cross_dice`, for a case's class. Both classes are counted from 0."""
    scores = np.full((classes, classes), np.nan)
    scores[truth] = np.arange(classes) == prediction
    return scores


def find_changed_label(
    cross_scores: Sequence[np.ndarray], recorded: Sequence[float | None], names: Sequence[str]
) -> str | None:
    """Say which label no longer means what the champion learnt, if one does not.

    `cross_scores` are the champion's, by case. `recorded` are its scores by label when it was registered.
    They tell a changed label from one that the champion has always confused or missed.
    """
    if not cross_scores:
        return None
    by_case = np.array(cross_scores)
    means = mean_where_defined(by_case)
    own = np.diagonal(by_case, axis1=1, axis2=2)[..., None]
    fits_better = (by_case >= GOOD_MATCH) & (by_case > own + FAR)
    swaps = (fits_better & fits_better.swapaxes(1, 2)).sum(axis=0)
    for label, (name, before) in enumerate(zip(names, recorded, strict=True)):
        now = means[label, label]
        if np.isnan(now):
            continue
        fall = math.inf if before is None else before - now
        best = int(means[label].argmax())
        if fall > FAR and means[label, best] > now + FAR:
            return f"What is now labelled {name} is what the champion calls {names[best]}"
        best = int(swaps[label].argmax())
        if fall > FAR / 2 and swaps[label, best] >= SWAPPED_CASES:
            return (
                f"In {swaps[label, best]} test cases, the champion and the masks have {name} and {names[best]} swapped"
            )
        if before is not None and fall > FAR and now < USELESS_SCORE:
            return f"The champion's score for label {name} has fallen from {before:.3f} to {now:.3f}"
    return None
