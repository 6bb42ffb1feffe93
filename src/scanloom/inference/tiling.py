"""Predicting tile by tile, so that the probabilities of a large scan are never held at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from scanloom.imaging.resampling import resize

USUAL_VOXELS = 1 << 21
MOST_PROBABILITIES = 1 << 26
# Patches in a tile. With fewer, most of the work would go into the context. With many labels, memory comes first.
USUAL_PATCHES, FEWEST_PATCHES = 4, 2


@dataclass(frozen=True)
class _Span:
    """A tile along one axis."""

    given: slice  # what the network sees: the part that is kept, with context around it
    kept: slice  # within that
    weights: Tensor | None  # (kept, written): the resampling matrix; None if both are the same voxels
    written: slice  # on the scan's own grid


def predict_by_tiles(
    prepared: np.ndarray,
    shape: tuple[int, ...],
    patch: tuple[int, ...],
    outputs: int,
    probabilities: Callable[[Tensor], Tensor],
    decode: Callable[[Tensor], Tensor],
    uncut_axis: int | None = None,
) -> np.ndarray:
    """Decoded values of `shape`, which covers the same extent as `prepared`. The callables take (channel, *axes)."""
    counts = _count_tiles(prepared.shape[1:], shape, patch, outputs, uncut_axis)
    axes = [_spans(*each) for each in zip(prepared.shape[1:], shape, patch, counts, strict=True)]
    everything = slice(None)
    values = np.empty(0)
    for tile in product(*axes):
        maps = probabilities(torch.from_numpy(prepared[everything, *(each.given for each in tile)]))
        maps = maps[everything, *(each.kept for each in tile)]
        for axis, span in enumerate(tile, 1):
            if span.weights is not None:
                maps = (maps.movedim(axis, -1) @ span.weights.to(maps.device)).movedim(-1, axis)
        decoded = decode(maps).cpu().numpy()
        if not values.size:  # the first tile shows how many channels there are
            values = np.empty((len(decoded), *shape), np.uint8)
        values[everything, *(each.written for each in tile)] = decoded
    return values


def most_voxels(patch: Sequence[int], outputs: int) -> int:
    """The most voxels that a tile may have."""
    wanted = max(USUAL_VOXELS, USUAL_PATCHES * math.prod(patch))
    return max(min(wanted, MOST_PROBABILITIES // outputs), FEWEST_PATCHES * math.prod(patch))


def _context(patch_size: int) -> int:
    return patch_size // 4


def _count_tiles(
    sizes: Sequence[int], shape: Sequence[int], patch: Sequence[int], outputs: int, uncut_axis: int | None
) -> list[int]:
    """How many tiles each axis is cut into."""
    counts = np.ones(len(sizes), int)
    margins = [2 * _context(patch_size) for patch_size in patch]
    most = most_voxels(patch, outputs)
    while True:
        given, written = np.minimum(sizes / counts + margins, sizes), shape / counts
        can_cut = (counts < shape) & (np.arange(len(shape)) != uncut_axis)
        if (given.prod() <= most and np.maximum(given, written).prod() <= 2 * most) or not can_cut.any():
            return counts.tolist()
        counts[np.argmax(np.maximum(sizes, shape) / counts / patch * can_cut)] += 1


def _spans(size: int, wanted: int, patch_size: int, count: int) -> list[_Span]:
    # Row n holds what voxel n gives to each voxel of the scan's own grid.
    matrix = None if size == wanted else resize(np.eye(size, dtype=np.float32)[None], (size, wanted))[0]
    spans = []
    for first, last in pairwise(np.linspace(0, wanted, count + 1).round().astype(int).tolist()):
        low, high, weights = first, last, None
        if matrix is not None:
            used = np.flatnonzero(matrix[:, first:last].any(axis=1))
            low, high = int(used[0]), int(used[-1]) + 1
            weights = torch.from_numpy(matrix[low:high, first:last].copy())
        start, stop = max(low - _context(patch_size), 0), min(high + _context(patch_size), size)
        start, stop = (
            max(min(start, stop - patch_size), 0),
            min(max(stop, start + patch_size), size),
        )  # no less than a patch
        spans.append(_Span(slice(start, stop), slice(low - start, high - start), weights, slice(first, last)))
    return spans
