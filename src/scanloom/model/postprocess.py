"""Cleaning a predicted mask."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage


def largest_component(mask: np.ndarray) -> np.ndarray:
    components, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return mask if count < 2 else components == np.bincount(components[mask]).argmax()


def keep_largest_components(classes: np.ndarray, chosen: Iterable[int]) -> np.ndarray:
    classes = classes.copy()
    for index in chosen:
        mask = classes == index
        classes[mask & ~largest_component(mask)] = 0
    return classes
