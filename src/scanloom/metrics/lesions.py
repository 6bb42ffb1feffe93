"""Finding lesions, counted one by one."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

FOUND_IOU = 0.5  # above it, no lesion can have two matches


class Detection(NamedTuple):
    real: int
    marked: int
    found: int


def match_lesions(truth: np.ndarray, guess: np.ndarray) -> Detection:
    """A lesion is a connected piece of a mask."""
    if not (boxes := ndimage.find_objects((truth | guess).view(np.uint8))):
        return Detection(0, 0, 0)
    truth, guess, touching = truth[boxes[0]], guess[boxes[0]], np.ones((3,) * truth.ndim)
    (real, real_count), (marked, marked_count) = ndimage.label(truth, touching), ndimage.label(guess, touching)
    both, base = truth & guess, marked_count + 1
    pairs, shared = np.unique(real[both].astype(np.int64) * base + marked[both], return_counts=True)
    sizes = np.bincount(real[truth])[pairs // base] + np.bincount(marked[guess])[pairs % base]
    return Detection(real_count, marked_count, int(np.count_nonzero(shared > FOUND_IOU * (sizes - shared))))
