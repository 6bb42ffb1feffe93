"""Detection of lesions, which counts each lesion once, whatever its size."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

FOUND_IOU = 0.5  # a match needs a higher IoU, so no lesion can have two matches


class Detection(NamedTuple):
    real: int
    predicted: int
    found: int


def match_lesions(truth: np.ndarray, prediction: np.ndarray) -> Detection:
    """A lesion is a connected component of a mask."""
    boxes = ndimage.find_objects((truth | prediction).view(np.uint8))
    if not boxes:
        return Detection(0, 0, 0)
    truth, prediction = truth[boxes[0]], prediction[boxes[0]]
    connectivity = np.ones((3,) * truth.ndim)
    real, real_count = ndimage.label(truth, connectivity)
    predicted, predicted_count = ndimage.label(prediction, connectivity)
    both = truth & prediction
    base = predicted_count + 1  # each overlapping pair of components is coded as real * base + predicted
    pairs, shared = np.unique(real[both].astype(np.int64) * base + predicted[both], return_counts=True)
    sizes = np.bincount(real[truth])[pairs // base] + np.bincount(predicted[prediction])[pairs % base]
    return Detection(real_count, predicted_count, int(np.count_nonzero(shared > FOUND_IOU * (sizes - shared))))
