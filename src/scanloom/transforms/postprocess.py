"""Cleaning a predicted mask."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from scanloom.imaging.segmentation import Segmentation


def largest_component(mask: np.ndarray) -> np.ndarray:
    components, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return mask if count < 2 else components == np.bincount(components[mask]).argmax()


def keep_enclosed(prediction: Segmentation, enclosures: Iterable[tuple[int, int]]) -> None:
    for inner, outer in enclosures:
        prediction.erase(inner, ~prediction.mask(outer))


def keep_largest_components(prediction: Segmentation, labels: Iterable[int]) -> None:
    for label in labels:
        mask = prediction.mask(label)
        prediction.erase(label, mask & ~largest_component(mask))
