"""In-place post-processing of a prediction, which is a label map (1, *axes) or a mask for each region."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import ndimage


def largest_component(mask: np.ndarray) -> np.ndarray:
    """The mask's largest connected component. Voxels that touch at a corner are connected."""
    components, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return mask if count < 2 else components == np.bincount(components[mask]).argmax()


def keep_largest_components(values: np.ndarray, labels: Iterable[int], *, are_regions: bool) -> None:
    """Keep only the largest connected component of each of the `labels`, which are counted from 1."""
    for label in labels:
        channel = values[label - 1] if are_regions else values[0]
        mask = channel > 0 if are_regions else channel == label
        channel[mask & ~largest_component(mask)] = 0


def keep_enclosed(regions: np.ndarray, enclosures: Iterable[Sequence[int]]) -> None:
    """For each (inner, outer) pair, erase the inner region outside the outer region. Regions are counted from 1."""
    for inner, outer in enclosures:
        regions[inner - 1][regions[outer - 1] == 0] = 0
