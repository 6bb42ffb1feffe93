"""Predicting tile by tile, so that the probabilities of a large scan are never in memory at once.

Probabilities keep the network's array type until they are decoded. scanloom uses torch tensors, which can
stay on a GPU. An export uses NumPy arrays. The code here uses only what both libraries have.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from types import ModuleType
from typing import Any

import numpy as np

from .resampling import resampling_weights

Array = Any  # NumPy's or torch's

USUAL_VOXELS = 1 << 21  # in a tile
MAX_PROBABILITIES = 1 << 26  # in a tile
# A tile should hold several patches, or most of the work goes into its margins.
# With many labels, a tile holds fewer patches.
USUAL_PATCHES = 4
MIN_PATCHES = 2
SMALLEST_WINDOW_WEIGHT = 0.001


@dataclass(frozen=True)
class TileNetwork:
    """A network that takes a tile of any shape."""

    probabilities: Callable[[Array], Array]  # from (batch, channel, *axes) to (batch, output, *axes)
    patch: Sequence[int]
    in_windows: bool  # true for half-overlapping windows of the patch's size; false for the whole tile at once
    multiples: Sequence[int]  # a whole tile is padded to multiples of these
    batch: int = 1  # windows at a time
    library: ModuleType = np
    device: str = "cpu"

    def __call__(self, tile: np.ndarray) -> Array:
        """From (channel, *axes) to (output, *axes)."""
        sizes = np.array(tile.shape[1:])
        rounded = sizes if self.in_windows else sizes + -sizes % self.multiples
        spare = np.maximum(rounded, self.patch) - sizes
        padded = self.as_array(np.pad(tile, [(0, 0), *zip(spare // 2, spare - spare // 2, strict=True)]))
        maps = self._in_windows(padded) if self.in_windows else self.probabilities(padded[None])[0]
        return maps[:, *map(slice, spare // 2, spare // 2 + sizes)]

    def as_array(self, array: np.ndarray) -> Array:
        return self.library.asarray(array, device=self.device)

    def _in_windows(self, tile: Array) -> Array:
        """The mean of the windows' probabilities, with Gaussian weights that favour each window's centre."""
        shape = tuple(tile.shape[1:])
        bells = [np.exp(-0.5 * ((np.arange(side) - (side - 1) / 2) / (side / 8)) ** 2) for side in self.patch]
        weight = self.as_array(np.maximum(math.prod(np.ix_(*bells)), SMALLEST_WINDOW_WEIGHT).astype(np.float32))
        windows = list(product(*map(_windows_along, shape, self.patch)))
        total_weight = self._zeros(shape)
        maps = None
        for first in range(0, len(windows), self.batch):
            batch = windows[first : first + self.batch]
            outputs = self.probabilities(self.library.stack([tile[:, *window] for window in batch]))
            if maps is None:
                maps = self._zeros((outputs.shape[1], *shape))
            outputs *= weight
            for window, output in zip(batch, outputs, strict=True):
                maps[:, *window] += output
                total_weight[window] += weight
        maps /= total_weight
        return maps

    def _zeros(self, shape: tuple[int, ...]) -> Array:
        return self.library.zeros(shape, dtype=self.library.float32, device=self.device)


def _windows_along(size: int, side: int) -> list[slice]:
    """The sliding windows along one axis. They overlap by half, and the last window ends at the edge."""
    starts = [*range(0, size - side, max(side // 2, 1)), size - side]
    return [slice(start, start + side) for start in starts]


@dataclass(frozen=True)
class _Span:
    """A tile's extent along one axis."""

    given: slice  # what the network sees: the part that is kept, with context around it
    kept: slice  # within `given`
    weights: np.ndarray | None  # (kept, written), if the axis was resampled
    written: slice  # on the scan's own grid


def predict_by_tiles(
    preprocessed: np.ndarray,
    shape: Sequence[int],
    network: TileNetwork,
    decode: Callable[[Array], np.ndarray],
    *,
    tile_voxels: int,
    uncut_axis: int | None = None,
) -> np.ndarray:
    """Labels on a grid of `shape`, which covers the same extent as `preprocessed`.

    `decode` turns a tile's probabilities on that grid, (output, *axes), into labels (channel, *axes).
    """
    sizes = preprocessed.shape[1:]
    counts = _count_tiles(sizes, shape, network.patch, tile_voxels, uncut_axis)
    labels = None
    for tile in product(*map(_spans, sizes, shape, network.patch, counts)):
        maps = network(preprocessed[:, *(span.given for span in tile)])
        maps = maps[:, *(span.kept for span in tile)]
        for axis, span in enumerate(tile, 1):
            if span.weights is not None:
                resized = network.library.tensordot(maps, network.as_array(span.weights), ([axis], [0]))
                maps = network.library.moveaxis(resized, -1, axis)
        decoded = decode(maps)
        if labels is None:
            labels = np.empty((len(decoded), *shape), np.uint8)
        labels[:, *(span.written for span in tile)] = decoded
    assert labels is not None
    return labels


def most_voxels(patch: Sequence[int], outputs: int) -> int:
    """The maximum number of voxels in a tile, given the network's number of outputs."""
    wanted = max(USUAL_VOXELS, USUAL_PATCHES * math.prod(patch))
    return max(min(wanted, MAX_PROBABILITIES // outputs), MIN_PATCHES * math.prod(patch))


def _context(side: int) -> int:
    """The voxels that the network sees beyond a tile, on each side."""
    return side // 4


def _count_tiles(
    sizes: Sequence[int], shape: Sequence[int], patch: Sequence[int], most: int, uncut_axis: int | None
) -> list[int]:
    """The number of tiles along each axis.

    Until a tile is small enough, the axis on which it spans the most patches gets one more cut.
    """
    counts = np.ones(len(sizes), int)
    margins = [2 * _context(side) for side in patch]
    while True:
        given = np.minimum(sizes / counts + margins, sizes)
        written = shape / counts
        is_small = given.prod() <= most and np.maximum(given, written).prod() <= 2 * most
        can_cut = (counts < shape) & (np.arange(len(shape)) != uncut_axis)
        if is_small or not can_cut.any():
            return counts.tolist()
        lengths = np.maximum(sizes, shape) / counts / patch
        counts[np.argmax(np.where(can_cut, lengths, 0))] += 1


def _spans(size: int, own_size: int, side: int, count: int) -> list[_Span]:
    """Cut an axis that has `size` voxels after preprocessing, and `own_size` in the scan, into `count` tiles."""
    spans = []
    for first, last in pairwise(np.linspace(0, own_size, count + 1).round().astype(int).tolist()):
        used, weights = slice(first, last), None
        if size != own_size:
            used, weights = resampling_weights(size, own_size, first, last)
        start = max(used.start - _context(side), 0)
        stop = min(used.stop + _context(side), size)
        # Widen the input to at least a patch, if the scan is large enough.
        start, stop = max(min(start, stop - side), 0), min(max(stop, start + side), size)
        spans.append(
            _Span(slice(start, stop), slice(used.start - start, used.stop - start), weights, slice(first, last))
        )
    return spans
