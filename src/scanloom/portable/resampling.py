"""Resizing an array to another shape that covers the same extent."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

# A large volume is resized in slabs of about this many voxels, which stay in the processor's cache.
SLAB_VOXELS = 1 << 20
# An axis is resized by a banded matrix. Multiplying it in blocks of this many new voxels skips most of its zeros.
BLOCK = 32


def resize(array: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Resize (channel, *axes) by linear interpolation. The result is float32, unless the shape is unchanged."""
    if array.shape[1:] == tuple(shape):
        return array
    array = np.ascontiguousarray(array, np.float32)
    resized = np.empty((len(array), *shape), np.float32)
    rows = max(SLAB_VOXELS // array[:, 0].size, 1)
    for start in range(0, shape[0], rows):
        stop = min(start + rows, shape[0])
        slab = _resize_axis(array, 1, shape[0], start, stop)
        for axis, new_size in enumerate(shape[1:], 2):
            slab = _resize_axis(slab, axis, new_size, 0, new_size)
        resized[:, start:stop] = slab
    return resized


def resampling_weights(size: int, new_size: int, start: int, stop: int) -> tuple[slice, np.ndarray]:
    """The input range that output voxels `start` to `stop` need, and the interpolation weights as (input, output).

    Along an axis that shrinks by half or more, a new voxel is the mean of all old ones that it touches. That
    prevents aliasing.
    """
    new = np.arange(start, stop)
    if 2 * new_size <= size:
        firsts = new * size // new_size
        ends = ((new + 1) * size + new_size - 1) // new_size  # rounded up
        old = np.arange(firsts[0], ends[-1])[:, None]
        weights = ((old >= firsts) & (old < ends)) / (ends - firsts)
    else:
        centres = ((new + 0.5) * size / new_size - 0.5).clip(0, size - 1)
        old = np.arange(math.floor(centres[0]), math.ceil(centres[-1]) + 1)[:, None]
        weights = (1 - np.abs(old - centres)).clip(0)
    return slice(int(old[0, 0]), int(old[-1, 0]) + 1), weights.astype(np.float32)


# Every slab needs the same blocks. Only blocks are cached, because a whole axis's matrix can take many megabytes.
_block_weights = lru_cache(maxsize=256)(resampling_weights)


def _resize_axis(array: np.ndarray, axis: int, new_size: int, start: int, stop: int) -> np.ndarray:
    """Resize one axis, and return its new voxels from `start` to `stop`."""
    before, size, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    old = array.reshape(math.prod(before), size, -1)
    if size == new_size:
        return old[:, start:stop].reshape(*before, stop - start, *after)
    new = np.empty((len(old), stop - start, old.shape[2]), np.float32)
    for first in range(start, stop, BLOCK):
        used, weights = _block_weights(size, new_size, first, min(first + BLOCK, stop))
        block = new[:, first - start : first - start + BLOCK]
        if old.shape[2] == 1:  # one large product is much faster than many with a single column
            np.matmul(old[:, used, 0], weights, out=block[:, :, 0])
        else:
            np.matmul(weights.T, old[:, used], out=block)
    return new.reshape(*before, stop - start, *after)
