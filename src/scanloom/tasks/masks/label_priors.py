"""Properties that all training and validation masks share. Post-processing may enforce them on a prediction."""

from collections.abc import Callable

import numpy as np

from scanloom.imaging.segmentation import Segmentation
from scanloom.portable.postprocess import largest_component
from scanloom.tasks.cases import Cases, SplitCase

NEARLY_ALL = 0.95

ReadTruth = Callable[[SplitCase], Segmentation]


def single_component_labels(cases: Cases, read_truth: ReadTruth, labels: list[int]) -> list[int]:
    """Those of the `labels` that are one connected component in every case. Lesions usually are not."""
    for case in cases:
        if not labels:
            break
        truth = read_truth(case)
        labels = [label for label in labels if _is_one_component(truth.mask(label))]
    return labels


def is_within(mask: np.ndarray, other: np.ndarray) -> bool:
    """Whether nearly all voxels of `mask` lie in `other`."""
    return bool(np.count_nonzero(mask & other) >= NEARLY_ALL * np.count_nonzero(mask))


def _is_one_component(mask: np.ndarray) -> bool:
    return is_within(mask, largest_component(mask))
