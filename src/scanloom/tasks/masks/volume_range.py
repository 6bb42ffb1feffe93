"""The volumes that a label has in the training patients, and the warning for a prediction far outside them."""

from collections.abc import Sequence

import numpy as np

from scanloom.data.prediction_bound import MIN_PATIENTS, prediction_bound
from scanloom.tasks.calibration import VolumeRange

MARGIN = 2  # the least factor between the training volumes and a volume that gets a warning
CHANCE = 0.001  # of an ordinary patient beyond either bound, if volumes are log-normal
# A label has a lower bound only if it is like an organ: nearly always there, and never tiny beside its usual volume.
USUALLY = 0.9
TINY_SHARE = 0.05
CUT_SHARE = 0.5  # of a label's widest cross-section. A wider one at the scan's edge shows that the edge cuts it off


def volume_range(volumes: Sequence[tuple[str, float]]) -> VolumeRange | None:
    """`volumes` has each case's patient and volume. None if too few patients have the label."""
    present = np.array([volume for _, volume in volumes if volume])
    patients = len({patient for patient, volume in volumes if volume})
    if patients < MIN_PATIENTS:
        return None
    low = min(present.min() / MARGIN, np.exp(-prediction_bound(-np.log(present), CHANCE, patients)))
    high = max(present.max() * MARGIN, np.exp(prediction_bound(np.log(present), CHANCE, patients)))
    median = np.median(present)
    if len(present) < USUALLY * len(volumes) or low < TINY_SHARE * median:
        low = 0
    return VolumeRange(*(float(f"{each:.3g}") for each in (low, median, high)))


def is_cut_off(mask: np.ndarray, short_axes: Sequence[int]) -> bool:
    """Whether a field of view that is short along these axes explains why the mask is small or empty."""
    for axis in short_axes:
        sections = np.count_nonzero(mask, axis=tuple(other for other in range(mask.ndim) if other != axis))
        if max(sections[0], sections[-1]) >= CUT_SHARE * sections.max():
            return True
    return False
