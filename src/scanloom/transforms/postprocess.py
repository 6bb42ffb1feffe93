"""Cleaning a predicted mask."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from scanloom.imaging.segmentation import Segmentation


def largest_component(mask: np.ndarray) -> np.ndarray:
    components, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return mask if count < 2 else components == np.bincount(components[mask]).argmax()


def keep_enclosed(guess: Segmentation, enclosures: Iterable[tuple[int, int]]) -> None:
    for inner, outer in enclosures:
        guess.erase(inner, ~guess.mask(outer))


def keep_largest_components(guess: Segmentation, labels: Iterable[int]) -> None:
    for label in labels:
        mask = guess.mask(label)
        guess.erase(label, mask & ~largest_component(mask))
