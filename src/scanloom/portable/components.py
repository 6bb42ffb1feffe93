"""The connected components of a mask. Voxels that touch at a corner are connected."""

import numpy as np
from scipy import ndimage


class Components:
    """A mask's components, counted from 0. Only the mask's bounding box is labelled, since a scan can be huge."""

    def __init__(self, mask: np.ndarray) -> None:
        self._box = _bounding_box(mask)
        self._inside = mask[self._box].copy()
        self._of_voxel = _numbered(self._inside)[self._inside] - 1
        self.voxels = np.bincount(self._of_voxel)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each component's mean of `values`, which has the mask's shape."""
        return np.bincount(self._of_voxel, values[self._box][self._inside]) / self.voxels

    def centres(self) -> np.ndarray:
        """Each component's centre of mass, as (component, axis), in whole voxels."""
        centres = []
        for axis, side in enumerate(self._box):
            indices = np.arange(side.start, side.stop).reshape(-1, *[1] * (len(self._box) - axis - 1))
            centres.append(np.bincount(self._of_voxel, np.broadcast_to(indices, self._inside.shape)[self._inside]))
        return np.rint(np.transpose(centres) / self.voxels[:, None]).astype(int)

    def all_but_largest(self) -> np.ndarray:
        others = np.ones(len(self.voxels), bool)
        if len(others):
            others[self.voxels.argmax()] = False
        return others

    def best_matches(self, other: np.ndarray, least_share: float) -> np.ndarray:
        """Whether each component is the best match of a component of `other`, and covers at least that share of it."""
        box, numbers = _bounding_box(other), np.zeros(other.shape, np.int32)
        numbers[box] = _numbered(other[box])
        sizes = np.bincount(numbers[box].ravel())
        beneath = numbers[self._box][self._inside].astype(np.int64)
        stride = max(len(self.voxels), 1)
        pairs, overlaps = np.unique((beneath * stride + self._of_voxel)[beneath > 0], return_counts=True)
        order = np.argsort(-overlaps, kind="stable")
        pairs = pairs[order][(overlaps >= least_share * sizes[pairs // stride])[order]]
        firsts = np.unique(pairs // stride, return_index=True)[1]
        return np.isin(np.arange(len(self.voxels)), pairs[firsts] % stride)

    def fill(self, array: np.ndarray, chosen: np.ndarray, value: int) -> None:
        """Set the voxels of the `chosen` components in `array`, which has the mask's shape."""
        where = np.zeros_like(self._inside)
        where[self._inside] = chosen[self._of_voxel]
        array[self._box][where] = value


def largest_component(mask: np.ndarray) -> np.ndarray:
    components, largest = Components(mask), mask.copy()
    components.fill(largest, components.all_but_largest(), 0)
    return largest


def _numbered(mask: np.ndarray) -> np.ndarray:
    return ndimage.label(mask, np.ones((3,) * mask.ndim))[0] if mask.size else mask.astype(int)


def _bounding_box(mask: np.ndarray) -> tuple[slice, ...]:
    box: tuple[slice, ...] = ()
    for axis in range(mask.ndim):
        marked = np.flatnonzero(mask[box].any(axis=tuple(other for other in range(mask.ndim) if other != axis)))
        box += (slice(marked[0], marked[-1] + 1) if len(marked) else slice(0, 0),)
    return box
